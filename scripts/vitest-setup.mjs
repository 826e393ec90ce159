import { isolate } from "./test-environment.mjs";

isolate(process.env);
