const HEADER_BYTES = 8;

/** Docker's attach stream and our tunnel share a layout: a 32-bit channel, a 32-bit length, the payload. */
export function encodeFrame(channel: number, payload: Uint8Array): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(channel, 0);
  header.writeUInt32BE(payload.length, 4);
  return Buffer.concat([header, payload]);
}

/**
 * Returns a function that takes chunks, split anywhere. A payload is passed on in pieces as it
 * arrives, so a false length costs no memory. Only an empty frame gives an empty piece.
 */
export function frameDecoder(onPiece: (channel: number, piece: Buffer) => void): (chunk: Buffer) => void {
  const header = Buffer.alloc(HEADER_BYTES);
  let headerBytes = 0;
  let remaining = 0;
  return (chunk) => {
    for (let offset = 0; offset < chunk.length; ) {
      if (remaining > 0) {
        const piece = chunk.subarray(offset, offset + remaining);
        offset += piece.length;
        remaining -= piece.length;
        onPiece(header.readUInt32BE(0), piece);
        continue;
      }
      const copied = chunk.copy(header, headerBytes, offset);
      offset += copied;
      headerBytes = (headerBytes + copied) % HEADER_BYTES;
      if (headerBytes > 0) return;
      remaining = header.readUInt32BE(4);
      if (remaining === 0) onPiece(header.readUInt32BE(0), Buffer.alloc(0));
    }
  };
}
