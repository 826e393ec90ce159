/** How a file stores its text. `unpack` and `pack` lose nothing, not even bytes that are no valid text. */
export interface TextEncoding {
  bom: Buffer;
  isWide: boolean;
  /** For people and models; broken bytes become U+FFFD. */
  display(bytes: Buffer): string;
  /** The file's code units, without the BOM. */
  unpack(bytes: Buffer): string;
  pack(units: string): Buffer;
  /** A model's text in the same code units. */
  units(text: string): string;
}

const UTF8_BOM = Buffer.from([0xef, 0xbb, 0xbf]);

function utf8(bom: Buffer): TextEncoding {
  return {
    bom,
    isWide: false,
    display: (bytes) => bytes.toString("utf8", bom.length),
    unpack: (bytes) => bytes.toString("latin1", bom.length),
    pack: (units) => Buffer.concat([bom, Buffer.from(units, "latin1")]),
    units: (text) => Buffer.from(text).toString("latin1"),
  };
}

function utf16(bom: Buffer): TextEncoding {
  const ordered = (bytes: Buffer): Buffer => (bom[0] === 0xfe ? Buffer.from(bytes).swap16() : bytes);
  const unpack = (bytes: Buffer): string => ordered(bytes.subarray(2, bytes.length & ~1)).toString("utf16le");
  return {
    bom,
    isWide: true,
    display: unpack,
    unpack,
    pack: (units) => Buffer.concat([bom, ordered(Buffer.from(units, "utf16le"))]),
    units: (text) => text,
  };
}

/** `complete` is false when `bytes` is only the file's start. */
export function encodingOf(bytes: Buffer, complete = true): TextEncoding {
  const mark = bytes.toString("hex", 0, 2);
  if ((mark === "fffe" || mark === "feff") && (!complete || bytes.length % 2 === 0))
    return utf16(bytes.subarray(0, 2));
  return utf8(bytes.subarray(0, 3).equals(UTF8_BOM) ? UTF8_BOM : Buffer.alloc(0));
}
