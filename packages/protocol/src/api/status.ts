import { z } from "zod";

export const ServerStatus = z.object({
  version: z.string(),
  hasModelKey: z.boolean(),
  defaultModel: z.string(),
  models: z.array(z.string()),
  /** How many workers take sessions from the queue. */
  workers: z.number(),
  /** The workers' backend. It is `host` if any of them runs without isolation. */
  sandbox: z.string().nullable(),
  /** Set when no worker can start a sandbox. */
  sandboxProblem: z.string().nullable(),
});
export type ServerStatus = z.infer<typeof ServerStatus>;
