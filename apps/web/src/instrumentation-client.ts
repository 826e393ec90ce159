import { config } from "zod";

// Runs before any schema is made: zod would otherwise try `eval`, which the content security policy forbids.
config({ jitless: true });
