import { simpleCommands, UNKNOWN, UnclearCommand } from "./shell-parser.ts";

/** These bound the time that one check takes from the worker. */
const MAX_SCRIPT_CHARS = 500_000;
const MAX_WORDS = 200_000;
const MAX_NESTING = 30;

const KEYWORDS = new Set("if then elif else while until do ! { coproc".split(" "));
const ASSIGNMENT = /^[A-Za-z_]\w*\+?=/;
const SHELLS = new Set("sh bash dash zsh ksh ash fish".split(" "));
/** Programs that run their arguments, with the number of operands that come before the command. */
const WRAPPERS = new Map<string, number>([
  ...`env sudo doas command builtin exec time nice ionice nohup setsid stdbuf timeout xargs parallel watch busybox strace
  unshare fakeroot xvfb-run npx bunx pnpx uvx cross-env dotenv corepack`
    .split(/\s+/)
    .map((name): [string, number] => [name, 0]),
  ..."flock chroot ssh su runuser script taskset".split(" ").map((name): [string, number] => [name, 1]),
]);
/** Programs that run what follows one of these words. */
const RUNS_AFTER = new Map<string, RegExp>([
  ["find", /^-(exec|execdir|ok|okdir)$/],
  ["git", /^(foreach|run|-x|--exec)$/],
  ..."npm pnpm yarn bundle".split(" ").map((name): [string, RegExp] => [name, /^(exec|x|dlx)$/]),
  ..."uv poetry pipenv".split(" ").map((name): [string, RegExp] => [name, /^run$/]),
]);

export function programName(word: string): string {
  return word.slice(word.lastIndexOf("/") + 1).toLowerCase();
}

/** Whether the word after this one may be its value. Nobody knows every program's options, so any may take one. */
export function mayTakeValue(word: string | undefined): boolean {
  return word !== undefined && /^[-+]./.test(word) && word !== "--" && !word.includes("=");
}

class Collector {
  readonly found: string[][] = [];
  #words = 0;
  #chars = 0;

  script(text: string, depth: number): void {
    this.#chars += text.length;
    if (this.#chars > MAX_SCRIPT_CHARS) throw new UnclearCommand();
    for (const words of simpleCommands(text)) this.#command(words, depth + 1);
  }

  #command(given: string[], depth: number): void {
    this.#words += given.length;
    if (depth > MAX_NESTING || this.#words > MAX_WORDS) throw new UnclearCommand();
    const start = given.findIndex(
      (word, at) =>
        !KEYWORDS.has(word) && !ASSIGNMENT.test(word) && word !== "function" && given[at - 1] !== "function",
    );
    const [path, ...args] = start < 0 ? [] : given.slice(start);
    if (path === undefined) return;
    const program = programName(path);
    this.found.push([program, ...args]);

    // `list[0]=a` reads as a glob, so what follows a program of unknown name may be the real one.
    if (program.includes(UNKNOWN)) this.#command(args, depth + 1);
    else if (SHELLS.has(program)) this.#shell(args, depth);
    else if (program === "eval") this.#hiddenScript(args.join(" "), depth);
    else if (program === "trap") this.script(args.find((arg) => arg !== "--") ?? "", depth);
    else if (program === "alias" || (program === "git" && args.some((arg) => /^alias\./i.test(arg))))
      throw new UnclearCommand();
    else if (program === "source" || program === ".") this.#scriptFile(args);
    else if (program === "xargs" || program === "parallel")
      this.#wrapped(withPlaceholders(args), 0, depth, [UNKNOWN]);
    else if (program === "command" && /^-[vV]$/.test(args[0] ?? "")) return;
    else if (WRAPPERS.has(program)) this.#wrapped(args, WRAPPERS.get(program) ?? 0, depth);
    else
      for (const [at, arg] of args.entries())
        if (RUNS_AFTER.get(program)?.test(arg)) this.#wrapped(withPlaceholders(args.slice(at + 1)), 0, depth);
  }

  /** Tries each word that could be the program, up to the first that must be. */
  #wrapped(args: string[], operands: number, depth: number, appended: string[] = []): void {
    this.#words += args.length;
    if (this.#words > MAX_WORDS) throw new UnclearCommand();
    let operandsLeft = operands;
    for (const [at, arg] of args.entries()) {
      const optionValue = /^(?:--[\w-]+=|-S)(.*\s.*)/s.exec(arg)?.[1];
      if (optionValue) this.script(optionValue, depth);
      if (arg.startsWith("-") || ASSIGNMENT.test(arg) || /^[\d.]+[smhd]?$/.test(arg)) continue;
      const mayBeValue = mayTakeValue(args[at - 1]);
      if (/[\s;&|]/.test(arg)) this.script(arg, depth);
      else this.#command([...args.slice(at), ...appended], depth + 1);
      if (!mayBeValue && operandsLeft-- === 0) return;
    }
  }

  #shell(args: string[], depth: number): void {
    const operands = args.filter(
      (arg, at) => !/^[-+]/.test(arg) && !/^[-+]\w*[oO]$|^--(rcfile|init-file)$/.test(args[at - 1] ?? ""),
    );
    if (args.some((arg) => /^-\w*c/.test(arg))) this.#hiddenScript(operands[0] ?? "", depth);
    else if (args.some((arg) => /^-\w*s/.test(arg))) throw new UnclearCommand();
    else if (!args.includes("--version"))
      this.#scriptFile(operands[0] === undefined ? [] : args.slice(args.indexOf(operands[0])));
  }

  /** A value that is pasted into a script could be any command. */
  #hiddenScript(text: string, depth: number): void {
    if (text.includes(UNKNOWN)) throw new UnclearCommand();
    this.script(text, depth);
  }

  /** A script in a file is not read, but one that comes through a pipe is part of the command. */
  #scriptFile([path, ...args]: string[]): void {
    if (path === undefined || /^\/(dev|proc)\//.test(path)) throw new UnclearCommand();
    this.found.push([programName(path), ...args]);
  }
}

/** After the program, `{}` is where `find` and `xargs` put a name; before it, `-I {}` only declares that. */
function withPlaceholders(args: string[]): string[] {
  const program = args.findIndex((arg) => !arg.startsWith("-") && arg !== "{}");
  return args.map((arg, at) => (at > program ? arg.replaceAll("{}", UNKNOWN) : arg));
}

/** Every program that a script may start, with its arguments. Throws `UnclearCommand` when that cannot be told. */
export function invocationsOf(script: string): string[][] {
  const collector = new Collector();
  collector.script(script, 0);
  return collector.found;
}
