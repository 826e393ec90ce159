/** Next's static export builds a dynamic page once, under this name. */
const PLACEHOLDER = "_";

/** Deeper paths name no page, and each level doubles the candidates. */
const MAX_SEGMENTS = 8;

/** The files of the export that could answer a URL's path, best first. None lies outside the export. */
export function candidateFiles(urlPath: string): string[] {
  const segments = segmentsOf(urlPath);
  if (!segments) return [];
  const [first = "index", ...rest] = segments;
  if (first === "_next") return [segments.join("/")];
  const paths = rest.reduce(
    (starts, segment) => starts.flatMap((start) => namesFor(segment).map((name) => `${start}/${name}`)),
    [first],
  );
  return paths.flatMap((path) => [path, `${path}.html`]);
}

function namesFor(segment: string): string[] {
  // Beside each page lie its payloads: NAME.txt, and the pieces NAME/__next.*.txt.
  if (segment.startsWith("__next.")) return [segment];
  return [segment, segment.endsWith(".txt") ? `${PLACEHOLDER}.txt` : PLACEHOLDER];
}

function segmentsOf(urlPath: string): string[] | null {
  try {
    const segments = urlPath.split("/").filter(Boolean).map(decodeURIComponent);
    const isPlain = (segment: string): boolean => !/^\.|[/\\\0]/.test(segment);
    return segments.length <= MAX_SEGMENTS && segments.every(isPlain) ? segments : null;
  } catch {
    return null;
  }
}
