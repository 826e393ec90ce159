import { randomBytes } from "node:crypto";
import sharp from "sharp";
import { expect, test } from "vitest";
import { prepareImage } from "./index.ts";

const plain = (width, height) => sharp({ create: { width, height, channels: 3, background: "teal" } });
const noise = (side) =>
  sharp(randomBytes(side * side * 3), { raw: { width: side, height: side, channels: 3 } });
const measure = ({ base64 }) => sharp(Buffer.from(base64, "base64")).metadata();

test.each(["png", "jpeg", "gif", "webp"])("a small %s passes unchanged", async (format) => {
  const bytes = await plain(20, 10).toFormat(format).toBuffer();
  expect(await prepareImage(bytes)).toEqual({
    mediaType: `image/${format}`,
    base64: bytes.toString("base64"),
  });
});

test("a long screenshot is scaled to fit", async () => {
  expect(await measure(await prepareImage(await plain(900, 9000).png().toBuffer()))).toMatchObject({
    width: 200,
    height: 2000,
    format: "png",
  });
});

test("a heavy image becomes a light JPEG", async () => {
  const image = await prepareImage(await noise(900).png().toBuffer());
  expect(image.mediaType).toBe("image/jpeg");
  expect((await measure(image)).size).toBeLessThanOrEqual(1024 * 1024);
});

test("a phone's photo is turned upright", async () => {
  const photo = await plain(40, 20).withMetadata({ orientation: 6 }).jpeg().toBuffer();
  expect(await measure(await prepareImage(photo))).toMatchObject({ width: 20, height: 40 });
});

test("text and half an image are refused", async () => {
  await expect(prepareImage(Buffer.from("<svg/>"))).rejects.toThrow(/not a PNG/);
  for (const format of ["png", "jpeg"]) {
    const bytes = await noise(200).toFormat(format).toBuffer();
    await expect(prepareImage(bytes.subarray(0, bytes.length / 2))).rejects.toThrow(/cannot be decoded/);
  }
});
