import type { ToolImage } from "./types.ts";

export const MAX_IMAGE_INPUT_BYTES = 30 * 1024 * 1024;
const MAX_INPUT_PIXELS = 100_000_000;
/** The API refuses a longer side once a request holds more than 20 images. */
const MAX_SIDE = 2000;
/** Every image is sent again with each request, and a request holds 32 MB. */
const MAX_OUTPUT_BYTES = 1024 * 1024;

export class ImageError extends Error {
  override readonly name = "ImageError";
}

export function sniffImage(bytes: Uint8Array): ToolImage["mediaType"] | null {
  const start = Buffer.from(bytes.subarray(0, 16)).toString("latin1");
  if (start.startsWith("\x89PNG\r\n\x1a\n")) return "image/png";
  if (start.startsWith("\xff\xd8\xff")) return "image/jpeg";
  if (/^GIF8[79]a/.test(start)) return "image/gif";
  return start.startsWith("RIFF") && start.slice(8, 12) === "WEBP" ? "image/webp" : null;
}

async function fit(bytes: Uint8Array, mediaType: ToolImage["mediaType"]): Promise<ToolImage> {
  const { default: sharp } = await import("sharp");
  const image = sharp(bytes, { limitInputPixels: MAX_INPUT_PIXELS, failOn: "error" });
  const { width, height, pages = 1, orientation = 1 } = await image.metadata();
  const scaled = (side: number): typeof image =>
    image.clone().rotate().resize(side, side, { fit: "inside", withoutEnlargement: true });
  if (
    Math.max(width, height) <= MAX_SIDE &&
    bytes.length <= MAX_OUTPUT_BYTES &&
    pages === 1 &&
    orientation === 1
  ) {
    // One damaged image in the history would fail every later request, so all of it is decoded first.
    await image.clone().raw().toBuffer();
    return { mediaType, base64: Buffer.from(bytes).toString("base64") };
  }
  // Screenshots stay sharp, and usually small, as PNG.
  const png = mediaType === "image/jpeg" ? null : await scaled(MAX_SIDE).png().toBuffer();
  if (png && png.length <= MAX_OUTPUT_BYTES)
    return { mediaType: "image/png", base64: png.toString("base64") };
  for (let side = MAX_SIDE; ; side = Math.floor(side * 0.7)) {
    const jpeg = await scaled(side).flatten({ background: "white" }).jpeg({ quality: 80 }).toBuffer();
    if (jpeg.length <= MAX_OUTPUT_BYTES) return { mediaType: "image/jpeg", base64: jpeg.toString("base64") };
  }
}

/** Makes an image safe to log and send, whatever its name claimed. Throws `ImageError` if it cannot. */
export async function prepareImage(bytes: Uint8Array): Promise<ToolImage> {
  const mediaType = sniffImage(bytes);
  if (!mediaType)
    throw new ImageError("This is not a PNG, JPEG, GIF or WebP image. Convert it to one of those.");
  if (bytes.length > MAX_IMAGE_INPUT_BYTES)
    throw new ImageError("The image is larger than 30 MB. Scale it down first.");
  try {
    return await fit(bytes, mediaType);
  } catch (error) {
    const cause = (error as Error).message.split("\n")[0];
    throw new ImageError(
      `The image cannot be decoded (${cause}). Save it again, with at most 100 megapixels.`,
    );
  }
}
