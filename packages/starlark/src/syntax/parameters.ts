import { Signature } from "../values/signature.ts";
import type { TokenStream } from "./token-stream.ts";
import type { Argument, Definition, Expression, Parameter } from "./tree.ts";

/** Parses the parameters of a `def` or `lambda`, up to and including `closer`. */
export function parseParameters(
  tokens: TokenStream,
  closer: string,
  expression: () => Expression,
): Pick<Definition, "parameters" | "signature"> {
  const parameters = new Map<string, Parameter>();
  const seen = new Set<string>();
  let bareStar: number | undefined;

  const written = tokens.separated(closer, () => {
    const { at } = tokens.current;
    const refuse = (message: string): never => {
      throw tokens.source.error(at, message);
    };
    const stars = tokens.is("*") || tokens.is("**") ? tokens.take().kind : "";
    if (seen.has("**")) refuse("no parameter may follow **kwargs");
    if (stars === "*" && seen.has("*")) refuse("a function may have only one * parameter");
    seen.add(stars);
    if (stars === "*" && !tokens.is("name")) {
      bareStar = at;
      return "*";
    }
    const name = String(tokens.expect("name").value);
    if (parameters.has(name)) refuse(`duplicate parameter "${name}"`);
    const fallback = !stars && tokens.accept("=") ? expression() : undefined;
    if (fallback) seen.add("=");
    else if (!stars && seen.has("=") && !seen.has("*"))
      refuse(`required parameter "${name}" may not follow an optional one`);
    if (!stars) bareStar = undefined;
    parameters.set(name, { at, name, fallback });
    return `${stars}${name}${fallback ? "?" : ""}`;
  });

  if (bareStar !== undefined)
    throw tokens.source.error(bareStar, "a bare * must be followed by a keyword-only parameter");
  return { parameters: [...parameters.values()], signature: new Signature(written) };
}

const ARGUMENT_ORDER = ["positional", "named", "*", "**"];
const ARGUMENT_LABELS = ["a positional argument", "a keyword argument", "*args", "**kwargs"];

/** Parses the arguments of a call, up to and including the closing parenthesis. */
export function parseArguments(tokens: TokenStream, expression: () => Expression): Argument[] {
  const names = new Set<string>();
  let lastRank = 0;

  function argument(): Argument {
    const { at, kind } = tokens.current;
    if (kind === "*" || kind === "**") {
      tokens.take();
      return { kind, at, value: expression() };
    }
    const value = expression();
    if (kind !== "name" || value.kind !== "name" || !tokens.accept("="))
      return { kind: "positional", at, value };
    if (names.has(value.name)) throw tokens.source.error(at, `keyword argument "${value.name}" is repeated`);
    names.add(value.name);
    return { kind: "named", at, name: value.name, value: expression() };
  }

  return tokens.separated(")", () => {
    const parsed = argument();
    const rank = ARGUMENT_ORDER.indexOf(parsed.kind);
    if (rank < lastRank || (rank === lastRank && parsed.kind.startsWith("*")))
      throw tokens.source.error(
        parsed.at,
        `${ARGUMENT_LABELS[rank]} may not follow ${ARGUMENT_LABELS[lastRank]}`,
      );
    lastRank = rank;
    return parsed;
  });
}
