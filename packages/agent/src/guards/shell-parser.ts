/** What a command does cannot be told from its text. */
export class UnclearCommand extends Error {}

/** Stands, in a word, for a part that only running the command would tell. */
export const UNKNOWN = "\0";
const MAX_DEPTH = 50;

const WORD_END = /[ \t\r\n;&|()<>]/;
const REDIRECTION = /(?:\d*(?:<<<|<<-|<<|<>|<&|>>|>&|>\||<(?!\()|>(?!\())|&>>?)/y;
const ARITHMETIC = /\$\(\((?:[^()`'"]|(?<!\$)\([^()`'"]*\))*\)\)/y;
const VARIABLE = /\$(?:[A-Za-z_]\w*|[\d@*#?$!-])/y;
/** From its first special character to the end of the unquoted text. A lone `[` or `[[` is the test command. */
const GLOB_OR_BRACES = /(?:[*?]|\[(?!\[?\s)|\{(?![\s}]))[^\s'"`$;&|()<>\\]*/y;
const ANSI_C_STRING = /\$'(?:[^'\\]|\\.)*'/sy;

interface HereDocument {
  delimiter: string;
  expands: boolean;
  stripsTabs: boolean;
}

/** Finds every simple command in a script, however deeply it is nested. Control flow is of no interest here. */
class Parser {
  readonly #source: string;
  readonly #commands: string[][];
  readonly #pending: HereDocument[] = [];
  #depth: number;
  #at = 0;

  constructor(source: string, commands: string[][], depth: number) {
    this.#source = source;
    this.#commands = commands;
    this.#depth = depth;
  }

  list(nested: boolean): void {
    if (++this.#depth > MAX_DEPTH) throw new UnclearCommand();
    let words: string[] = [];
    let openCases = 0;
    const endCommand = (): void => {
      const first = words.find((word) => !["do", "then", "else", "{"].includes(word));
      openCases += Number(first === "case") - Number(first === "esac");
      if (words.length > 0) this.#commands.push(words);
      words = [];
    };
    while (this.#at < this.#source.length) {
      if (this.#take(/(?:[ \t\r]|\\\n)+|#[^\n]*/y) || this.#redirection()) continue;
      if (this.#take(/[;&|]/y)) endCommand();
      else if (this.#take(/\n/y)) {
        endCommand();
        this.#hereDocuments();
      } else if (this.#take(/[<>]\(/y)) {
        this.list(true);
        words.push(`/dev/fd/${UNKNOWN}`);
      } else if (this.#take(/\(/y)) {
        endCommand();
        this.list(true);
      } else if (this.#take(/\)/y)) {
        const found = this.#commands.length;
        endCommand();
        if (openCases > 0) {
          // These words were a case's pattern.
          this.#commands.length = found;
          continue;
        }
        if (!nested) throw new UnclearCommand();
        this.#depth--;
        return;
      } else words.push(this.#word());
    }
    if (nested || this.#pending.length > 0) throw new UnclearCommand();
    endCommand();
  }

  /** Reads up to `closer`, or to the end without one, as between double quotes. */
  expanding(closer?: string): string {
    if (++this.#depth > MAX_DEPTH) throw new UnclearCommand();
    let text = "";
    while (this.#source[this.#at] !== closer) {
      // Whether a single quote counts inside `${}` depends on the shell and on what surrounds it.
      if (this.#at >= this.#source.length || (closer === "}" && this.#source[this.#at] === "'"))
        throw new UnclearCommand();
      if (closer === "}" && this.#take(/"/y)) text += this.expanding('"');
      else
        text +=
          this.#take(/\\[$`"\\\n]/y)
            ?.slice(1)
            .replace("\n", "") ??
          this.#expansion() ??
          this.#source[this.#at++];
    }
    this.#at++;
    this.#depth--;
    return text;
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#source)?.[0];
    this.#at += found?.length ?? 0;
    return found;
  }

  #redirection(): boolean {
    const operator = this.#take(REDIRECTION);
    if (!operator) return false;
    this.#take(/[ \t]+/y);
    if (this.#take(/[<>]\(/y)) {
      this.list(true);
      return true;
    }
    const start = this.#at;
    const target = this.#word();
    if (this.#at === start) throw new UnclearCommand();
    if (/^\d*<<-?$/.test(operator)) {
      const expands = !/['"\\]/.test(this.#source.slice(start, this.#at));
      this.#pending.push({ delimiter: target, expands, stripsTabs: operator.endsWith("-") });
    }
    return true;
  }

  #hereDocuments(): void {
    for (const { delimiter, expands, stripsTabs } of this.#pending.splice(0)) {
      let body = "";
      for (;;) {
        const line = this.#take(/[^\n]*\n?/y);
        if (!line) throw new UnclearCommand();
        if ((stripsTabs ? line.replace(/^\t+/, "") : line).replace(/\r?\n$/, "") === delimiter) break;
        body += line;
      }
      if (expands) new Parser(body, this.#commands, this.#depth).expanding();
    }
  }

  #word(): string {
    let text = "";
    while (this.#at < this.#source.length && !WORD_END.test(this.#source.charAt(this.#at)))
      text += this.#wordPart();
    return text;
  }

  #wordPart(): string {
    const escaped = this.#take(/\\./sy);
    if (escaped) return escaped.slice(1).replace("\n", "");
    const ansi = this.#take(ANSI_C_STRING);
    if (ansi) return ansi.slice(2, -1).replace(/\\.*/s, UNKNOWN);
    const literal = this.#take(/'[^']*'/y);
    if (literal) return literal.slice(1, -1);
    if (this.#take(/'/y)) throw new UnclearCommand();
    if (this.#take(/\$?"/y)) return this.expanding('"');
    if (this.#take(GLOB_OR_BRACES)) return UNKNOWN;
    return this.#expansion() ?? this.#source.charAt(this.#at++);
  }

  #expansion(): string | undefined {
    if (this.#take(ARITHMETIC)) return "0";
    if (this.#take(/\$\(/y)) this.list(true);
    else if (this.#take(/\$\{/y)) this.expanding("}");
    else if (this.#source[this.#at] === "`") {
      const quoted = this.#take(/`(?:[^`\\]|\\.)*`/sy);
      if (!quoted) throw new UnclearCommand();
      new Parser(quoted.slice(1, -1).replace(/\\([`\\$])/g, "$1"), this.#commands, this.#depth).list(false);
    } else if (!this.#take(VARIABLE)) return undefined;
    return UNKNOWN;
  }
}

/** The words of each simple command, without quotes. Throws `UnclearCommand` for what is not valid shell. */
export function simpleCommands(script: string): string[][] {
  const commands: string[][] = [];
  new Parser(script, commands, 0).list(false);
  return commands;
}
