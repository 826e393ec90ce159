import { run } from "./project.mjs";

export function setup() {
  if (!run(process.execPath, ["scripts/generate.mjs"]))
    console.error("Tests that use the database will run with the client generated last.");
}
