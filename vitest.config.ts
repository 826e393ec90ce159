import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Vitest starts with the largest files. Those under `e2e` are small and slow, and would run last with a core idle. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (moduleId.includes("/e2e/") ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  // The dashboard imports its own folders as "@/FOLDER".
  resolve: { alias: { "@": fileURLToPath(new URL("apps/web/src", import.meta.url)) } },
  test: {
    include: ["{packages,apps,scripts,bench,infra,e2e}/**/*.test.ts"],
    globalSetup: "scripts/vitest-global-setup.mjs",
    setupFiles: "scripts/vitest-setup.mjs",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Importing the runtime takes seconds, and most test files need it.
    isolate: false,
    // Tests wait on processes as much as they compute.
    maxWorkers: Math.min(8, availableParallelism() + 1),
    sequence: { sequencer: SlowFirst },
    experimental: { fsModuleCache: true },
  },
});
