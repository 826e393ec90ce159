const PIECE_BYTES = 2 ** 20;

/** `Buffer.concat` for `runInSlices`. Filling new memory can take 2 ms a megabyte, so it yields after each. */
export function* joinInSteps(chunks: readonly Uint8Array[]): Generator<void, Buffer> {
  const joined = Buffer.allocUnsafe(chunks.reduce((bytes, { length }) => bytes + length, 0));
  let filled = 0;
  let yieldedAt = 0;
  for (const chunk of chunks) {
    joined.set(chunk, filled);
    filled += chunk.length;
    if (filled - yieldedAt < PIECE_BYTES) continue;
    yieldedAt = filled;
    yield;
  }
  return joined;
}
