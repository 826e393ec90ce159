import { posix } from "node:path";
import { SandboxFileError } from "../errors.ts";
import { shellQuote } from "../quote.ts";
import type { FileInfo } from "../types.ts";
import type { ControlShell, Reply } from "./control-shell.ts";

const READ_PIECE_BYTES = 3 * 1024 * 1024;
const WRITE_PIECE_BYTES = 768 * 1024;
const MAX_READ_BYTES = 1024 ** 3;
const NO_SUCH_FILE = 2;

async function readPiece(shell: ControlShell, path: string, range: string): Promise<Buffer | null> {
  const reply = await shell.request(`rbs_read ${shellQuote(path)} ${range}`);
  if (reply.status === NO_SUCH_FILE) return null;
  if (reply.status !== 0) throw fileError("read", path, reply);
  if (/[^A-Za-z0-9+/=\n]/.test(reply.text)) throw shell.abandon("its shell sent a malformed reply");
  return Buffer.from(reply.text, "base64");
}

/** Reads a file that no longer grows. Knowing its size saves the process that would cut it. */
export async function readFinishedFile(
  shell: ControlShell,
  path: string,
  size: number,
): Promise<Buffer | null> {
  if (size > READ_PIECE_BYTES) return readFile(shell, path, 0, size);
  return (await readPiece(shell, path, ""))?.subarray(0, size) ?? null;
}

export async function readFile(
  shell: ControlShell,
  path: string,
  offset: number,
  maxBytes: number,
): Promise<Buffer | null> {
  if (!Number.isSafeInteger(offset) || offset < 0 || !(maxBytes >= 0))
    throw new RangeError(`Cannot read ${maxBytes} bytes of ${path} from offset ${offset}.`);
  const pieces: Buffer[] = [];
  for (let length = 0; ; ) {
    const wanted = Math.floor(Math.min(READ_PIECE_BYTES, maxBytes - length));
    const piece = await readPiece(shell, path, `${offset + length} ${wanted}`);
    if (!piece) return null;
    pieces.push(piece);
    length += piece.length;
    if (piece.length < READ_PIECE_BYTES || length >= maxBytes) return Buffer.concat(pieces);
    if (length > MAX_READ_BYTES)
      throw new SandboxFileError(`Cannot read ${path} whole: it is larger than 1 GB. Read a range of it.`);
  }
}

/** Writes in place, which keeps the file's mode and any link to it. */
export async function writeFile(shell: ControlShell, path: string, data: Uint8Array | string): Promise<void> {
  const bytes =
    typeof data === "string" ? Buffer.from(data) : Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  const file = shellQuote(path);
  const prepare = `rbs_prepare ${file} ${shellQuote(posix.dirname(path))}`;
  for (let offset = 0; offset === 0 || offset < bytes.length; offset += WRITE_PIECE_BYTES) {
    const piece = bytes.toString("base64", offset, offset + WRITE_PIECE_BYTES);
    const redirect = offset === 0 ? ">" : ">>";
    const reply = await shell.request(`${prepare} && printf %s '${piece}' | base64 -d ${redirect}${file}`);
    if (reply.status !== 0) throw fileError("write", path, reply);
  }
}

export async function statFile(shell: ControlShell, path: string): Promise<FileInfo | null> {
  const reply = await shell.request(`rbs_stat ${shellQuote(path)}`);
  const [kind, size] = reply.text.trim().split(/\s+/);
  if (kind !== "file" && kind !== "directory" && kind !== "other") return null;
  return { kind, size: Number(size) || 0 };
}

export function fileError(verb: string, path: string, reply: Reply): SandboxFileError {
  // "sh: 12: cannot create /x: Read-only file system" ends with the cause.
  const cause = reply.text.trim().split(": ").at(-1) || `status ${reply.status}`;
  return new SandboxFileError(`Cannot ${verb} ${path}: ${cause}.`);
}
