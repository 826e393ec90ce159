/** An image's bytes are not text: a chance match in its base64 would only break it. */
function holdsImageBytes(owner: Record<string, unknown>, key: string): boolean {
  return (key === "base64" && "mediaType" in owner) || (key === "data" && owner.type === "base64");
}

/** A copy of a JSON value with every string and key changed, in the same order. */
export function mapStrings<Json>(json: Json, change: (text: string) => string): Json {
  if (typeof json === "string") return change(json) as Json;
  if (Array.isArray(json)) return json.map((item) => mapStrings(item, change)) as Json;
  if (typeof json !== "object" || json === null) return json;
  const owner = json as Record<string, unknown>;
  return Object.fromEntries(
    Object.entries(owner).map(([key, value]) => [
      change(key),
      holdsImageBytes(owner, key) ? value : mapStrings(value, change),
    ]),
  ) as Json;
}
