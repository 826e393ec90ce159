// A worker in a process of its own, for a test to kill.
import { openRuntime } from "../../runtime.ts";
import { readSettings } from "../../settings.ts";
import { startWorker } from "../../worker/worker.ts";

const runtime = await openRuntime(readSettings(process.env));
await startWorker(runtime);
process.on("disconnect", () => process.exit(1));
process.send?.(runtime.id);
