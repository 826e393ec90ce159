import { createReadStream, existsSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { Refusal } from "@rbs/protocol";
import { type BackupHeader, backUpDatabase, checkBackup, restoreDatabase } from "@rbs/store";
import { newId } from "../ids.ts";
import { VERSION } from "../runtime.ts";
import type { Settings } from "../settings.ts";
import { keyCheckOf } from "./key-check.ts";

type Progress = (message: string) => void;

export interface RestoreFlags {
  force?: boolean;
  /** Goes on although the secrets in the backup will be unreadable. */
  ignoreKey?: boolean;
}

function keyFile({ home }: Settings): string {
  return join(home, "secret-key");
}

async function generatedKey(settings: Settings): Promise<string | null> {
  return existsSync(keyFile(settings)) ? (await readFile(keyFile(settings), "utf8")).trim() : null;
}

/** A key from RBS_SECRET_KEY is kept elsewhere, and stays out of the backup. */
export async function backUp(settings: Settings, sink: Writable, onProgress: Progress): Promise<void> {
  const { databaseUrl: url, home } = settings;
  if (!url && !existsSync(join(home, "postgres")))
    throw new Refusal(
      "not_found",
      `There is nothing to back up in ${home}. Set RBS_HOME or DATABASE_URL as the server has them.`,
    );
  const secretKey = settings.secretKey === undefined ? await generatedKey(settings) : null;
  const key = settings.secretKey ?? secretKey;
  const facts = { version: VERSION, secretKey, keyCheck: key === null ? null : keyCheckOf(key) };
  await backUpDatabase({ url, home, onProgress }, sink, facts);
  if (secretKey) onProgress("The backup holds the secret key, so guard it like a password.");
  else if (key) onProgress("The backup does not hold RBS_SECRET_KEY. A restore needs the same one.");
  else
    onProgress(
      `There is no secret key in ${home} or RBS_SECRET_KEY. A restore needs the one that the server uses.`,
    );
}

export async function restore(
  settings: Settings,
  path: string,
  { force, ignoreKey }: RestoreFlags,
  onProgress: Progress,
): Promise<Pick<BackupHeader, "createdAt" | "version">> {
  const { databaseUrl: url, home } = settings;
  const header = await checkBackup(createReadStream(path));
  const present = await generatedKey(settings);
  const key = settings.secretKey ?? header.secretKey ?? present;
  if (!ignoreKey && header.keyCheck !== null && (key === null || keyCheckOf(key) !== header.keyCheck))
    throw new Refusal("conflict", wrongKeyMessage(header));

  // Written before the database changes, so that a full disk is found in time.
  const newKey = settings.secretKey === undefined && key !== present ? key : null;
  const draft = `${keyFile(settings)}.${newId()}`;
  await mkdir(home, { recursive: true, mode: 0o700 });
  try {
    if (newKey) await writeFile(draft, `${newKey}\n`, { mode: 0o600 });
    await restoreDatabase({ url, home, onProgress }, createReadStream(path), { force });
    if (newKey && present) await rename(keyFile(settings), `${keyFile(settings)}.replaced-${newId()}`);
    if (newKey) await rename(draft, keyFile(settings));
  } finally {
    await rm(draft, { force: true });
  }
  return { createdAt: header.createdAt, version: header.version };
}

function wrongKeyMessage({ secretKey }: BackupHeader): string {
  const wayOut = secretKey
    ? "Unset RBS_SECRET_KEY, and the backup's own key is written to the file secret-key in RBS_HOME"
    : "Set RBS_SECRET_KEY to the one that it was made with";
  return `The backup's secrets are sealed with another key. ${wayOut}; or add --ignore-key, and enter them all again. Nothing was changed.`;
}
