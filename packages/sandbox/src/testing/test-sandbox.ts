import { chmod, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { BubblewrapProvider } from "../backends/bubblewrap/provider.ts";
import { HOME, WORKSPACE } from "../layout.ts";
import type { Sandbox, SandboxProvider, SandboxSpec } from "../types.ts";

export interface TestSandboxOptions {
  /** The workspace's files, by relative path. */
  files?: Record<string, string | Uint8Array>;
  readOnly?: boolean;
  provider?: SandboxProvider;
  /** Its mounts are added to the workspace and the home folder. */
  spec?: Partial<SandboxSpec>;
}

export interface TestSandbox {
  sandbox: Sandbox;
  /** The folder that is mounted at /workspace. */
  directory: string;
  close(): Promise<void>;
}

let shared: SandboxProvider | undefined;

export function testProvider(): SandboxProvider {
  shared ??= new BubblewrapProvider();
  return shared;
}

export async function startTestSandbox(options: TestSandboxOptions = {}): Promise<TestSandbox> {
  const root = await mkdtemp(join(tmpdir(), "rbs-sandbox-test-"));
  const remove = (): Promise<void> => rm(root, { recursive: true, force: true, maxRetries: 3 });
  const directory = join(root, "workspace");
  const home = join(root, "home");
  try {
    // The stand-in engine mounts these as the container's user.
    await Promise.all([chmod(root, 0o711), mkdir(directory), mkdir(home)]);
    for (const [path, content] of Object.entries(options.files ?? {})) {
      await mkdir(dirname(join(directory, path)), { recursive: true });
      await writeFile(join(directory, path), content);
    }
    const sandbox = await (options.provider ?? testProvider()).start({
      network: { mode: "none" },
      ...options.spec,
      mounts: [
        { source: directory, target: WORKSPACE, readOnly: options.readOnly ?? false },
        { source: home, target: HOME, readOnly: false },
        ...(options.spec?.mounts ?? []),
      ],
    });
    return { sandbox, directory, close: () => sandbox.close().finally(remove) };
  } catch (error) {
    await remove();
    throw error;
  }
}
