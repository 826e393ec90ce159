import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import tar from "tar-stream";

export function packFile(name: string, content: string): Promise<Buffer> {
  const archive = tar.pack();
  archive.entry({ name, mode: 0o644 }, content);
  archive.finalize();
  return buffer(Readable.from(archive));
}

/** The first entry's text, if it is a regular file. */
export async function unpackFile(archive: NodeJS.ReadableStream): Promise<string | undefined> {
  const entries = tar.extract();
  entries.end(await buffer(archive));
  for await (const entry of entries)
    return entry.header.type === "file" ? await text(Readable.from(entry)) : undefined;
  return undefined;
}
