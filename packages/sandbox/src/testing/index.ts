export { startTestSandbox, type TestSandbox, type TestSandboxOptions, testProvider } from "./test-sandbox.ts";
