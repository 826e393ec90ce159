import { EvaluationError } from "../errors.ts";
import { chargeScan } from "../limits.ts";
import { didYouMean } from "../spelling.ts";
import { wrongType } from "../values/expect.ts";
import { charged, formatFloat, toFloat, toInt } from "../values/numbers.ts";
import { brief, missingKey, repr, str } from "../values/repr.ts";
import { Tuple } from "../values/sequences.ts";
import { Dict } from "../values/tables.ts";
import { TextBuilder } from "../values/text-builder.ts";
import { isNumber, type Value } from "../values/value.ts";

const RADIXES = new Map(Object.entries({ d: 10, i: 10, o: 8, x: 16, X: 16 }));

/** Like `String.replace`, but each piece is paid for before it is added. */
function substitute(template: string, pattern: RegExp, fill: (match: RegExpExecArray) => string): string {
  chargeScan(template.length);
  const text = new TextBuilder();
  let end = 0;
  for (const match of template.matchAll(pattern)) {
    text.add(template.slice(end, match.index) + fill(match));
    end = match.index + match[0].length;
  }
  text.add(template.slice(end));
  return text.toString();
}

/** `template % operand` */
export function interpolate(template: string, operand: Value): string {
  const values = operand instanceof Tuple ? operand.items : [operand];
  let used = 0;
  const result = substitute(template, /%(?:\(([^)]*)\))?(.?)/gs, ([, key, conversion = ""]) => {
    if (conversion === "%" && key === undefined) return "%";
    if (conversion === "") throw new EvaluationError("incomplete format: write %% for a percent sign");
    if (key === undefined) {
      const value = values[used++];
      if (value === undefined) throw new EvaluationError("not enough arguments for format string");
      return convert(conversion, value);
    }
    if (!(operand instanceof Dict)) throw wrongType(operand, "format with %(name)", "dict");
    const value = operand.get(key);
    if (value === undefined) throw missingKey(operand, key);
    return convert(conversion, value);
  });
  if (used < values.length && !(operand instanceof Dict))
    throw new EvaluationError("too many arguments for format string");
  return result;
}

function convert(conversion: string, value: Value): string {
  if (conversion === "s") return str(value);
  if (conversion === "r") return repr(value);
  if (conversion === "c") return character(value, "%c");
  const radix = RADIXES.get(conversion);
  if (!radix && !"eEfFgG".includes(conversion)) {
    const hint = /[-+ #.\d]/.test(conversion) ? ": Starlark has no flags, width or precision" : "";
    throw new EvaluationError(`unknown conversion %${conversion}${hint}`);
  }
  if (!isNumber(value)) throw wrongType(value, `%${conversion}`, "int or float");
  const lower = conversion.toLowerCase();
  const text = radix ? charged(toInt(value)).toString(radix) : formatFloat(toFloat(value), lower);
  return conversion === lower ? text : text.toUpperCase();
}

export function character(value: Value, what: string): string {
  if (typeof value === "string" && /^.$/su.test(value)) return value;
  if (typeof value === "bigint" && value >= 0n && value <= 0x10ffffn)
    return String.fromCodePoint(Number(value));
  throw new EvaluationError(`${what}: ${brief(value)} is not a single Unicode code point`);
}

/** `template.format(*positional, **named)` */
export function formatBraces(template: string, positional: readonly Value[], named: Dict): string {
  let automatic = 0;
  let numbered = false;

  function lookUp(field: string): Value {
    if (/^\d*$/.test(field)) {
      numbered ||= field !== "";
      const index = field === "" ? automatic++ : Number(field);
      if (numbered && automatic > 0)
        throw new EvaluationError("format: cannot mix {} with numbered fields such as {0}");
      const value = positional[index];
      if (value !== undefined) return value;
      throw new EvaluationError(
        `format: index ${index} out of range: got ${positional.length} positional arguments`,
      );
    }
    const value = named.get(field);
    if (value !== undefined) return value;
    if (/[.[]/.test(field))
      throw new EvaluationError(`format: ${brief(field)}: x.y and x[i] are not supported in a field`);
    const hint = didYouMean(field, Array.from(named.elements(), String));
    throw new EvaluationError(`format: keyword ${brief(field)} not found${hint}`);
  }

  return substitute(template, /\{\{|\}\}|\{([^{}]*)\}|[{}]/g, ([whole, inside]) => {
    if (inside === undefined) {
      if (whole.length === 2) return whole.charAt(0);
      throw new EvaluationError(`format: unmatched "${whole}": write ${whole}${whole} for a brace`);
    }
    const [, field = "", conversion = "s", specifier] =
      /^([^!:]*)(?:!([^:]*))?(?::(.*))?$/s.exec(inside) ?? [];
    if (specifier) throw new EvaluationError(`format: ${brief(whole)}: Starlark has no format specifiers`);
    if (conversion !== "s" && conversion !== "r")
      throw new EvaluationError(`format: unknown conversion in ${brief(whole)}`);
    return convert(conversion, lookUp(field));
  });
}
