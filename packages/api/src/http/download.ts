export interface Download {
  fileName: string;
  mediaType: string;
  /** An iterable is streamed at the pace of the reader. */
  content: string | Uint8Array | AsyncIterable<string | Uint8Array>;
}

export function download({ fileName, mediaType, content }: Download): Response {
  const disposition = `attachment; filename="${fileName.replace(/[^\w.-]+/g, "-")}"`;
  const body = typeof content === "string" || content instanceof Uint8Array ? content : bytesOf(content);
  return new Response(body, { headers: { "content-type": mediaType, "content-disposition": disposition } });
}

async function* bytesOf(pieces: AsyncIterable<string | Uint8Array>): AsyncGenerator<Uint8Array> {
  for await (const piece of pieces) yield typeof piece === "string" ? Buffer.from(piece) : piece;
}
