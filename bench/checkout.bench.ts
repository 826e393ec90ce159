import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Checkpoint, SessionRepository } from "@rbs/git";
import { git, TestSession } from "@rbs/git/testing";
import { type Measurement, median, timeMs } from "./measurement.ts";

const START_ROUNDS = 3;
const CHECKPOINTS = 100;

function pathOf(index: number): string {
  return `src/area${index % 20}/part${index % 1000}/file${index}.ts`;
}

/** The files go straight into a pack, as they would be after a clone. */
function sessionWithFiles(count: number): Promise<TestSession> {
  const files = Array.from({ length: count }, (_, index) => {
    const content = `export const value${index} = ${index};\n`.repeat(20);
    return `M 100644 inline ${pathOf(index)}\ndata ${content.length}\n${content}\n`;
  });
  const header =
    "commit refs/heads/main\ncommitter Test <test@example.com> 0 +0000\ndata 0\nfrom refs/heads/main^0\n";
  return TestSession.create({}, (origin) => {
    execFileSync("git", ["fast-import", "--quiet"], { cwd: origin, input: header + files.join("") });
  });
}

/** Otherwise one clone pays for writing the last one's files to disk. */
function timeOnIdleDisk(work: () => unknown): Promise<number> {
  execFileSync("sync");
  return timeMs(work);
}

/** From a fetched mirror to a sandbox with its files, against a clone of the same mirror. */
async function measureStart(): Promise<Measurement> {
  const session = await sessionWithFiles(100_000);
  const { mirror, root } = session;
  const ours: number[] = [];
  const plain: number[] = [];
  const startAgent = async (): Promise<void> => {
    const head = await mirror.startCommit((await mirror.resolve()).commit);
    const repository = await SessionRepository.open(join(mkdtempSync(join(root, "session-")), "git"), mirror);
    await session.clone({ head, repository });
  };
  const clone = (): string =>
    git(root, "clone", "-q", "--shared", mirror.folder, mkdtempSync(join(root, "plain-")));
  try {
    for (let round = 0; round < START_ROUNDS; round++) {
      plain.push(await timeOnIdleDisk(clone));
      ours.push(await timeOnIdleDisk(startAgent));
    }
  } finally {
    await session.close();
  }
  return {
    name: "Starting an agent on 100,000 files, against git clone --shared",
    value: median(ours) / median(plain),
    target: { atMost: 1.5 },
    detail: `${median(ours).toFixed(0)} ms against ${median(plain).toFixed(0)} ms, medians of ${START_ROUNDS}`,
  };
}

/** The baseline only commits: it makes no pack and no diff, and uses no sandbox. */
async function measureCheckpoints(): Promise<Measurement[]> {
  const session = await sessionWithFiles(5000);
  const times = { edit: [] as number[], command: [] as number[], plain: [] as number[] };
  const checkpoints: Checkpoint[] = [];
  try {
    const { checkout, sandbox } = await session.clone();
    git(session.origin, "reset", "-q", "--hard");
    for (let index = 0; index < CHECKPOINTS; index++) {
      const path = pathOf(index);
      const kind = index % 2 === 0 ? "edit" : "command";
      await sandbox.writeFile(path, `export const edited = ${index};\n`);
      const save = async (): Promise<void> => {
        const checkpoint = await checkout.checkpoint({
          paths: kind === "edit" ? [path] : "all",
          message: "Step",
        });
        if (!checkpoint) throw new Error(`The edit of ${path} gave no checkpoint.`);
        checkpoints.push(checkpoint);
      };
      times[kind].push(await timeMs(save));
      rmSync(join(session.origin, path));
      times.plain.push(
        await timeMs(() => [git(session.origin, "add", "-A"), git(session.origin, "commit", "-qm", "Step")]),
      );
    }
  } finally {
    await session.close();
  }
  const packBytes = median(checkpoints.map((checkpoint) => checkpoint.pack.length));
  return (["edit", "command"] as const).map((kind) => ({
    name: `A checkpoint after one ${kind} in 5,000 files, against git add and git commit`,
    value: median(times[kind]) / median(times.plain),
    target: { atMost: 2 },
    detail: `${median(times[kind]).toFixed(1)} ms against ${median(times.plain).toFixed(1)} ms; packs of ${packBytes} bytes`,
  }));
}

export default async function checkoutBenchmark(): Promise<Measurement[]> {
  return [await measureStart(), ...(await measureCheckpoints())];
}
