import { isUtf8 } from "node:buffer";

export type Encoding = "utf-8" | "utf-16le" | "utf-16be";

export interface DecodedText {
  encoding: Encoding;
  bom: boolean;
  /** A byte that is not UTF-8 is held as the lone surrogate U+DC00 + byte, so that it can be written back. */
  text: string;
}

const STRAY_BYTE_BASE = 0xdc00;
const STRAY_BYTE = /([\udc80-\udcff])/u;
const WINDOWS_1252_FROM_0X80 = "€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ";

export function decodeLosslessly(bytes: Uint8Array): DecodedText {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const encoding = detectEncoding(buffer);
  const text =
    encoding === "utf-8"
      ? decodeUtf8(buffer)
      : (encoding === "utf-16be" ? Buffer.from(buffer).swap16() : buffer).toString("utf16le");
  const bom = text.startsWith("\ufeff");
  return { encoding, bom, text: bom ? text.slice(1) : text };
}

export function encodeLosslessly({ encoding, bom, text }: DecodedText): Buffer {
  const whole = bom ? `\ufeff${text}` : text;
  if (encoding === "utf-16le") return Buffer.from(whole, "utf16le");
  if (encoding === "utf-16be") return Buffer.from(whole, "utf16le").swap16();
  return Buffer.concat(
    whole
      .split(STRAY_BYTE)
      .map((part, index) =>
        index % 2 ? Buffer.of(part.charCodeAt(0) - STRAY_BYTE_BASE) : Buffer.from(part),
      ),
  );
}

export function hasStrayBytes(text: string): boolean {
  return STRAY_BYTE.test(text);
}

/** Text that JSON and Postgres accept. Stray bytes are read as Windows-1252, their likeliest source. */
export function readable(text: string): string {
  return text.replace(/[\0\ud800-\udfff]/gu, (unit) => {
    const byte = unit.charCodeAt(0) - STRAY_BYTE_BASE;
    if (byte < 0x80 || byte > 0xff) return "\ufffd";
    return WINDOWS_1252_FROM_0X80[byte - 0x80] ?? String.fromCharCode(byte);
  });
}

function detectEncoding(buffer: Buffer): Encoding {
  if (buffer.length % 2) return "utf-8";
  if (buffer[0] === 0xff && buffer[1] === 0xfe) return "utf-16le";
  return buffer[0] === 0xfe && buffer[1] === 0xff ? "utf-16be" : "utf-8";
}

function decodeUtf8(buffer: Buffer): string {
  if (isUtf8(buffer)) return buffer.toString();
  let text = "";
  let validFrom = 0;
  for (let at = 0; at < buffer.length; ) {
    const byte = buffer.readUInt8(at);
    const length = byte < 0xc0 ? 1 : byte < 0xe0 ? 2 : byte < 0xf0 ? 3 : 4;
    if (byte < 0x80 || isUtf8(buffer.subarray(at, at + length))) {
      at += length;
      continue;
    }
    text += buffer.toString("utf8", validFrom, at) + String.fromCharCode(STRAY_BYTE_BASE + byte);
    validFrom = ++at;
  }
  return text + buffer.toString("utf8", validFrom);
}
