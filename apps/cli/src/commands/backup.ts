import { createWriteStream } from "node:fs";
import { mkdir, open, rename, rm, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { backUp, readSettings, restore as restoreFrom } from "@rbs/runtime";
import { UsageError } from "../failure.ts";
import { tell } from "../terminal/output.ts";

const STANDARD_STREAM = "-";

export async function backup(file: string): Promise<boolean> {
  const settings = readSettings(process.env);
  if (file === STANDARD_STREAM) {
    if (process.stdout.isTTY) throw new UsageError("A backup is not text. Give a file, or redirect stdout.");
    // Stdout itself must stay open after the backup has ended.
    const stdout = new Writable({
      write: (chunk, _encoding, done) => void process.stdout.write(chunk, done),
    });
    await backUp(settings, stdout, tell);
    return true;
  }
  const existing = await stat(file).catch(() => null);
  if (existing && !existing.isFile())
    throw new Error(`${file} is not a file. Give a name such as rbs.backup, or - for stdout.`);
  if (!(await stat(dirname(resolve(file))).catch(() => null)))
    throw new Error(`There is no folder ${dirname(resolve(file))}.`);
  // An earlier backup of that name stays until this one is whole.
  await withDraft(`${file}.${process.pid}.partial`, async (draft) => {
    const sink = (await open(draft, "wx", 0o600)).createWriteStream();
    await backUp(settings, sink, tell).finally(() => sink.destroy());
    const written = await open(draft);
    await written.sync().finally(() => written.close());
    await rename(draft, file);
  });
  tell(`Wrote ${file} (${((await stat(file)).size / 1e6).toFixed(1)} MB).`);
  return true;
}

export async function restore(
  file: string,
  flags: { force?: boolean; ignoreKey?: boolean },
): Promise<boolean> {
  const settings = readSettings(process.env);
  const load = async (path: string): Promise<void> => {
    const { createdAt, version } = await restoreFrom(settings, path, flags, tell);
    tell(`Restored the backup of ${createdAt}, made by release ${version}.`);
  };
  if (file !== STANDARD_STREAM) {
    if (!(await stat(file).catch(() => null))?.isFile()) throw new Error(`There is no file ${file}.`);
    await load(file);
    return true;
  }
  if (process.stdin.isTTY) throw new UsageError("Give a file, or redirect a backup to stdin.");
  // It is read twice: once to check it, and once to load it.
  await mkdir(settings.home, { recursive: true, mode: 0o700 });
  await withDraft(join(settings.home, `restore.${process.pid}.partial`), async (draft) => {
    await pipeline(process.stdin, createWriteStream(draft, { mode: 0o600 }));
    await load(draft);
  });
  return true;
}

/** The draft goes however the work ends, also by a signal. */
async function withDraft(draft: string, work: (draft: string) => Promise<void>): Promise<void> {
  const remove = (): Promise<void> => rm(draft, { force: true });
  for (const signal of ["SIGINT", "SIGTERM"])
    process.once(signal, () => void remove().finally(() => process.exit(1)));
  await work(draft).finally(remove);
}
