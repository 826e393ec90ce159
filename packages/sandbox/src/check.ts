import { randomBytes } from "node:crypto";
import { mkdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf } from "./errors.ts";
import { WORKSPACE } from "./layout.ts";
import type { Sandbox, SandboxProvider, SandboxSpec } from "./types.ts";

export interface SandboxCheck {
  name: string;
  status: "ok" | "warning" | "failed";
  /** What is wrong, and how to mend it. */
  detail?: string;
}

export interface CheckOptions extends Pick<SandboxSpec, "image" | "registryLogins" | "onProgress"> {
  /** Where to make the folders to mount. Pass the data folder, which is where real clones go. */
  folder?: string;
}

interface Probe {
  name: string;
  isolation?: true;
  fault: string;
  passes(sandbox: Sandbox): Promise<boolean>;
}

const READ_ONLY = "/rbs/objects";

function succeeds(command: string): Probe["passes"] {
  return async (sandbox) => (await sandbox.exec(command, { timeoutMs: 30_000 })).exitCode === 0;
}

const PROBES: Probe[] = [
  {
    name: "Git works in the workspace",
    fault: "Install git in the image, and let the sandbox's user write the data folder.",
    passes: succeeds("git init -q . && git commit -q --allow-empty -m check && rm -rf .git"),
  },
  {
    name: "Binary files survive",
    fault: "The image's base64 changes data. Install coreutils in it.",
    async passes(sandbox) {
      const data = randomBytes(200_000);
      await sandbox.writeFile("data", data);
      return data.equals((await sandbox.readFile("data")) ?? Buffer.alloc(0));
    },
  },
  {
    name: "A command stops at its time limit",
    fault: "Install util-linux in the image, for setsid.",
    passes: async (sandbox) => (await sandbox.exec("sleep 20", { timeoutMs: 100 })).ended === "timeout",
  },
  {
    name: "Read-only folders hold",
    isolation: true,
    fault: "A read-only mount could be written. Do not use this engine for agents.",
    passes: succeeds(`[ -d ${READ_ONLY} ] && ! touch ${READ_ONLY}/file`),
  },
  {
    name: "Commands have no privileges",
    isolation: true,
    fault: "The engine left capabilities in place. Do not use it for agents.",
    passes: succeeds("grep -q '^CapEff:[[:space:]]*0*$' /proc/self/status"),
  },
];

/** Starts a real sandbox and tries what agents rely on. It reports faults, and does not throw them. */
export async function checkSandbox(
  provider: SandboxProvider,
  options: CheckOptions = {},
): Promise<SandboxCheck[]> {
  const { folder = tmpdir(), ...spec } = options;
  const checks: SandboxCheck[] = [];
  const starts = `A ${provider.backend} sandbox starts`;
  const root = resolve(folder, `rbs-check-${randomBytes(6).toString("hex")}`);
  let sandbox: Sandbox | undefined;
  try {
    const mounts = [
      { source: join(root, "workspace"), target: WORKSPACE, readOnly: false },
      { source: join(root, "objects"), target: READ_ONLY, readOnly: true },
    ];
    await Promise.all(mounts.map(({ source }) => mkdir(source, { recursive: true })));
    sandbox = await provider.start({ ...spec, mounts, network: { mode: "none" } });
    checks.push({ name: starts, status: "ok" });
    for (const probe of PROBES)
      if (!probe.isolation || provider.backend !== "host") checks.push(await runProbe(probe, sandbox));
  } catch (error) {
    checks.push({ name: starts, status: "failed", detail: messageOf(error) });
  } finally {
    await sandbox?.close();
    await rm(root, { recursive: true, force: true }).catch(() => {});
  }
  for (const detail of provider.warnings ?? []) checks.push({ name: "Isolation", status: "warning", detail });
  return checks;
}

async function runProbe({ name, fault, passes }: Probe, sandbox: Sandbox): Promise<SandboxCheck> {
  try {
    return (await passes(sandbox)) ? { name, status: "ok" } : { name, status: "failed", detail: fault };
  } catch (error) {
    return { name, status: "failed", detail: messageOf(error) };
  }
}
