import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{packages,apps,scripts,bench,infra,e2e}/**/*.test.ts"],
    globalSetup: "scripts/vitest-global-setup.mjs",
    setupFiles: "scripts/vitest-setup.mjs",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Importing the runtime takes seconds, and most test files need it.
    isolate: false,
    experimental: { fsModuleCache: true },
  },
});
