import type { Runtime } from "@rbs/runtime";
import type { Database } from "@rbs/store";
import type { Logins } from "./login/logins.ts";
import type { WebSettings } from "./settings.ts";

/** What lives as long as the server does. */
export interface Services {
  runtime: Runtime;
  db: Database;
  web: WebSettings;
  logins: Logins;
}
