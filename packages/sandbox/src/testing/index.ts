export { greeterCommand } from "./loopback.ts";
export { StandInCluster } from "./stand-in-cluster.ts";
export { StandInEngine } from "./stand-in-engine.ts";
export { startTestSandbox, type TestSandbox, type TestSandboxOptions, testProvider } from "./test-sandbox.ts";
