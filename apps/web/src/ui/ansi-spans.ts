import Anser from "anser";

export interface AnsiSpan {
  text: string;
  className: string;
}

/** A terminal's colours become our tokens, so that they can be read in light and in dark. */
const COLOURS: Record<string, string> = {
  red: "text-danger",
  green: "text-success",
  yellow: "text-attention",
  blue: "text-working",
  cyan: "text-working",
  magenta: "text-accent",
  black: "text-muted",
};

const DECORATIONS: Record<string, string> = {
  bold: "font-semibold",
  italic: "italic",
  underline: "underline",
};

// biome-ignore lint/suspicious/noControlCharactersInRegex: titles and links are framed by these.
const OPERATING_SYSTEM_COMMAND = /\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)/g;

/** A progress bar redraws its line after a carriage return: only the last drawing counts. */
function lastDrawing(line: string): string {
  return line.split("\r").findLast((drawing) => drawing !== "") ?? "";
}

export function ansiSpans(output: string): AnsiSpan[] {
  const text = output.replace(OPERATING_SYSTEM_COMMAND, "").split("\n").map(lastDrawing).join("\n");
  return Anser.ansiToJson(text, { use_classes: true, remove_empty: true }).map((piece) => {
    const name = (piece.bg ?? piece.fg ?? "").replace(/^ansi-(bright-)?/, "");
    const colour = COLOURS[name] ?? (piece.decorations.includes("dim") ? "text-muted" : undefined);
    const classes = [colour, ...piece.decorations.map((decoration) => DECORATIONS[decoration])];
    return { text: piece.content, className: classes.filter(Boolean).join(" ") };
  });
}
