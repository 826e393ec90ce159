export { createTestCluster, type TestCluster } from "./test-cluster.ts";
export { createEmptyDatabase, createTestDatabase, type TestDatabase } from "./test-database.ts";
