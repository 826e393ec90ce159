import { EvaluationError } from "../errors.ts";
import { chargeInt } from "../limits.ts";

const SMALL = 1n << 63n;

/** Charges for an int of any size, and returns it. */
export function charged(value: bigint): bigint {
  if (value >= SMALL || value < -SMALL) chargeInt(bitLength(value));
  return value;
}

function bitLength(value: bigint): number {
  const hex = (value < 0n ? -value : value).toString(16);
  return 4 * (hex.length - 1) + 32 - Math.clz32(Number.parseInt(hex.charAt(0), 16));
}

export function toFloat(value: bigint | number): number {
  const float = Number(value);
  if (typeof value === "bigint" && !Number.isFinite(float))
    throw new EvaluationError("int too large to convert to float");
  return float;
}

export function toInt(value: bigint | number): bigint {
  if (typeof value === "bigint") return value;
  if (!Number.isFinite(value)) throw new EvaluationError(`cannot convert float ${formatFloat(value)} to int`);
  return charged(BigInt(Math.trunc(value)));
}

/** Undefined if ints have no such operator. Operands are bounded, so no result takes long to compute. */
export function intOperation(operator: string, x: bigint, y: bigint): bigint | number | undefined {
  switch (operator) {
    case "+":
      return charged(x + y);
    case "-":
      return charged(x - y);
    case "*":
      return charged(x * y);
    case "/":
      return floatOperation("/", toFloat(x), toFloat(y));
    case "//":
    case "%": {
      if (y === 0n) throw new EvaluationError(`integer ${operator === "%" ? "modulo" : "division"} by zero`);
      const remainder = charged(x) % y;
      const roundedUp = remainder !== 0n && remainder < 0n !== y < 0n;
      if (operator === "%") return charged(roundedUp ? remainder + y : remainder);
      return roundedUp ? x / y - 1n : x / y;
    }
    case "&":
      return charged(x & y);
    case "|":
      return charged(x | y);
    case "^":
      return charged(x ^ y);
    case "<<":
    case ">>":
      if (y < 0n) throw new EvaluationError("negative shift count");
      if (operator === ">>") return charged(x >> y);
      chargeInt(Number(y));
      return charged(x << y);
    default:
      return undefined;
  }
}

export function floatOperation(operator: string, x: number, y: number): number | undefined {
  if (operator === "+") return x + y;
  if (operator === "-") return x - y;
  if (operator === "*") return x * y;
  if (operator !== "/" && operator !== "//" && operator !== "%") return undefined;
  if (y === 0)
    throw new EvaluationError(`floating-point ${operator === "%" ? "modulo" : "division"} by zero`);
  if (operator === "/") return x / y;
  if (operator === "//") return Math.floor(x / y);
  const remainder = x % y;
  return remainder !== 0 && remainder < 0 !== y < 0 ? remainder + y : remainder;
}

/** Formats as `%e`, `%f` or `%g`. The last, which `str` uses, is the shortest form that reads back the same. */
export function formatFloat(value: number, style = "g"): string {
  if (Number.isNaN(value)) return "nan";
  if (!Number.isFinite(value)) return value > 0 ? "+inf" : "-inf";
  if (value < 0 || Object.is(value, -0)) return `-${formatFloat(-value, style)}`;
  if (style === "f") return value < 1e21 ? value.toFixed(6) : `${BigInt(value)}.000000`;
  if (style === "e" || (value !== 0 && (value < 1e-4 || value >= 1e6)))
    return value
      .toExponential(style === "e" ? 6 : undefined)
      .replace(/e([+-])(\d)$/, (_, sign, digit) => `e${sign}0${digit}`);
  return Number.isInteger(value) ? `${value}.0` : String(value);
}
