import { cleanText } from "./clean-text.ts";

/** Masking anything shorter would shred ordinary text, and show the secret by where the holes are. */
const MIN_SECRET_CHARS = 4;
const MIN_ENCODED_CHARS = 8;
const MIN_LINE_CHARS = 16;
/** Where `openssl` and `base64` break their lines. */
const WRAP_WIDTHS = [64, 76];

/** Inside longer data a secret starts at one of three alignments, and its edge characters depend on its neighbours. */
function base64Forms(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const inner = [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), bytes])
      .toString("base64")
      .slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3)),
  );
  const alone = [bytes.toString("base64"), inner[0] ?? ""];
  const wrapped = WRAP_WIDTHS.flatMap((width) =>
    alone.map((form) => form.replace(new RegExp(`.{${width}}(?!$)`, "g"), "$&\n")),
  );
  const urlSafe = [...inner, bytes.toString("base64url")].map((form) =>
    form.replaceAll("+", "-").replaceAll("/", "_"),
  );
  return [...alone, ...inner, ...wrapped, ...urlSafe];
}

function urlForms(secret: string): string[] {
  const component = encodeURIComponent(secret);
  const strict = component.replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
  const forms = [
    component,
    strict,
    strict.replaceAll("%2F", "/"),
    encodeURI(secret),
    new URLSearchParams({ s: secret }).toString().slice(2),
  ];
  return forms.flatMap((form) => [form, form.replace(/%[0-9A-F]{2}/g, (code) => code.toLowerCase())]);
}

/** The ways in which ordinary programs print a secret. */
export function secretForms(given: string): string[] {
  const secret = cleanText(given.trim());
  if (secret.length < MIN_SECRET_CHARS) return [];
  // A key file is often shown with line numbers or other line ends.
  const lines = secret
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line.length >= MIN_LINE_CHARS && !line.startsWith("-----"));
  const encoded = [...base64Forms(secret), Buffer.from(secret).toString("hex")].filter(
    (form) => form.length >= MIN_ENCODED_CHARS,
  );
  return [
    secret,
    given.trim(),
    JSON.stringify(secret).slice(1, -1),
    ...lines,
    ...urlForms(secret),
    ...encoded,
  ];
}
