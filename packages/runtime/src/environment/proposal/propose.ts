import type { EnvironmentProposal } from "@rbs/protocol";
import { getRepository, listWorkers } from "@rbs/store";
import { mirrorOf, refusingGitFaults } from "../../repositories/mirrors.ts";
import type { Runtime } from "../../runtime.ts";
import { readCompose } from "./compose.ts";
import { readDevcontainer } from "./devcontainer.ts";
import {
  isPostgres,
  namesPostgresDriver,
  postgresExports,
  postgresStartCommand,
  usualPostgres,
} from "./postgres.ts";
import { findToolchains } from "./toolchains.ts";
import { type Files, MAX_FILE_BYTES, Tree } from "./tree.ts";
import { inSequence } from "./words.ts";

/** Settings that the files suggest. Nothing runs until an admin has saved them. */
export async function proposeFrom(
  files: Files,
  { runsImages }: { runsImages: boolean },
): Promise<EnvironmentProposal> {
  const tree = new Tree(files);
  const toolchains = await findToolchains(tree);
  const devcontainer = await readDevcontainer(tree);
  const compose = await readCompose(tree, devcontainer?.composeFiles ?? [], devcontainer?.service ?? "");

  const { services } = compose;
  if (services.length === 0 && toolchains.some(({ manifest }) => namesPostgresDriver(manifest))) {
    services.push(usualPostgres());
    tree.notes.add("Postgres is proposed because a driver for it is among the dependencies.");
  }
  const postgres = services.find(isPostgres);
  const ownImage = devcontainer?.image || compose.image;
  const image = ownImage || (toolchains.find((toolchain) => toolchain.image)?.image ?? "");
  if (!ownImage && image && toolchains.length > 1 && runsImages)
    tree.notes.add(
      `This repository uses several languages, and ${image} may lack some. Name an image that has them all.`,
    );
  if (!runsImages) {
    if (image)
      tree.notes.add(
        `The sandbox backend runs no images, so the worker's own programs stand in for ${image}.`,
      );
    for (const service of services)
      tree.notes.add(
        service === postgres
          ? "The sandbox backend runs no images, so the start command runs the worker's own Postgres."
          : `The sandbox backend runs no images, so ${service.name} (${service.image}) was left out. Run it from the start command.`,
      );
  }

  const check = inSequence(toolchains.map((toolchain) => toolchain.check));
  const startsPostgres = postgres && !runsImages ? postgresStartCommand(postgres) : "";
  return {
    settings: {
      image: runsImages ? image : "",
      setupCommand: devcontainer?.setup || inSequence(toolchains.map(({ setup }) => setup)),
      startCommand: inSequence([startsPostgres, devcontainer?.start ?? ""]),
      checkCommand: check && postgres ? `${postgresExports(postgres)}\n${check}` : check,
      services: runsImages ? services : [],
    },
    sources: [...tree.sources],
    notes: [...tree.notes],
  };
}

/** From the default branch as it is now, for the backend that the workers have. */
export function proposeEnvironment(runtime: Runtime, repositoryId: string): Promise<EnvironmentProposal> {
  return refusingGitFaults(async () => {
    const mirror = await mirrorOf(runtime, await getRepository(runtime.db, repositoryId));
    const { head } = await mirror.fetch();
    const sizes = new Map((await mirror.listFiles(head)).map(({ path, bytes }) => [path, bytes]));
    const read = async (path: string): Promise<Buffer | null> =>
      (sizes.get(path) ?? 0) > MAX_FILE_BYTES ? null : mirror.readFile(head, path);
    const backends = [
      runtime.settings.sandbox.choice,
      ...(await listWorkers(runtime.db)).map(({ backend }) => backend),
    ];
    const runsImages = !backends.some((backend) => backend === "bubblewrap" || backend === "host");
    return proposeFrom({ paths: new Set(sizes.keys()), read }, { runsImages });
  });
}
