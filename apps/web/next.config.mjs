/** @type {import("next").NextConfig} */
export default {
  output: "export",
  transpilePackages: ["@rbs/protocol"],
  // `npm run typecheck` does this, and need not slow down each build.
  typescript: { ignoreBuildErrors: true },
};
