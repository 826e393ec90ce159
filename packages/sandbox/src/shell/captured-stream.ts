import type { Call, StreamName } from "./call.ts";
import { readFile, readFinishedFile, statFile } from "./files.ts";
import { FIRST_STAGE_BYTES } from "./prelude.ts";

const MIN_FILE_BYTES = 16 * 1024 * 1024;
const LIVE_PIECE_BYTES = 256 * 1024;

export interface Captured {
  data: Buffer;
  totalBytes: number;
  /** Set when the middle was left out. */
  headBytes?: number;
}

/** The worker's view of a stream that `rbs_collect` writes to a capped file. */
export class CapturedStream {
  readonly path: string;
  readonly fileCap: number;
  readonly tailBytes: number;
  readonly #call: Call;
  readonly #name: StreamName;
  readonly #maxBytes: number;
  #shown = 0;

  constructor(call: Call, name: StreamName, maxBytes: number) {
    this.#call = call;
    this.#name = name;
    this.#maxBytes = maxBytes;
    this.path = call.pathOf(name);
    this.tailBytes = Math.ceil(maxBytes / 2);
    // With this margin, a stream that overflows the file has a whole tail in the tail file.
    this.fileCap = Math.ceil(Math.max(MIN_FILE_BYTES, maxBytes + FIRST_STAGE_BYTES) / 512) * 512;
  }

  get closed(): boolean {
    return this.#call.lengths[this.#name] !== undefined;
  }

  /** The full length of a closed stream, else what the file holds so far. */
  async length(): Promise<number> {
    return this.#call.lengths[this.#name] ?? (await statFile(this.#call.shell, this.path))?.size ?? 0;
  }

  async readNew(): Promise<Buffer> {
    const chunk = await this.#read(this.path, this.#shown, LIVE_PIECE_BYTES);
    this.#shown += chunk.length;
    return chunk;
  }

  /** The part of the final output that `readNew` has not returned. */
  unshownPartOf({ data, totalBytes, headBytes = data.length }: Captured): Buffer {
    const tailStart = totalBytes - (data.length - headBytes);
    const skipped = Math.min(this.#shown, headBytes) + Math.max(0, this.#shown - tailStart);
    return data.subarray(skipped);
  }

  async collect(): Promise<Captured> {
    const totalBytes = await this.length();
    if (totalBytes <= this.#maxBytes) return { data: await this.#readAll(totalBytes), totalBytes };
    const head = await this.#read(this.path, 0, this.#maxBytes - this.tailBytes);
    const tail =
      totalBytes > this.fileCap && this.closed
        ? await this.#read(`${this.path}.tail`, 0, this.tailBytes)
        : await this.#read(this.path, totalBytes - this.tailBytes, this.tailBytes);
    return { data: Buffer.concat([head, tail]), totalBytes, headBytes: head.length };
  }

  async #readAll(bytes: number): Promise<Buffer> {
    if (bytes === 0 || !this.closed) return this.#read(this.path, 0, bytes);
    return (await readFinishedFile(this.#call.shell, this.path, bytes)) ?? Buffer.alloc(0);
  }

  async #read(path: string, offset: number, bytes: number): Promise<Buffer> {
    return (bytes > 0 && (await readFile(this.#call.shell, path, offset, bytes))) || Buffer.alloc(0);
  }
}
