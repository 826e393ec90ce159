import { createCssVariablesTheme, createHighlighterCore, type LanguageInput } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";

export interface Token {
  content: string;
  color?: string;
  offset: number;
}

const GRAMMARS = new Map<string, LanguageInput>([
  ["c", () => import("shiki/langs/c.mjs")],
  ["csharp", () => import("shiki/langs/csharp.mjs")],
  ["css", () => import("shiki/langs/css.mjs")],
  ["diff", () => import("shiki/langs/diff.mjs")],
  ["go", () => import("shiki/langs/go.mjs")],
  ["java", () => import("shiki/langs/java.mjs")],
  ["json", () => import("shiki/langs/json.mjs")],
  ["kotlin", () => import("shiki/langs/kotlin.mjs")],
  ["python", () => import("shiki/langs/python.mjs")],
  ["rust", () => import("shiki/langs/rust.mjs")],
  ["shellscript", () => import("shiki/langs/shellscript.mjs")],
  ["sql", () => import("shiki/langs/sql.mjs")],
  ["toml", () => import("shiki/langs/toml.mjs")],
  ["tsx", () => import("shiki/langs/tsx.mjs")],
  ["xml", () => import("shiki/langs/xml.mjs")],
  ["yaml", () => import("shiki/langs/yaml.mjs")],
]);

const OTHER_NAMES: Record<string, string[]> = {
  c: ["h", "cc", "cpp", "hpp", "c++"],
  csharp: ["cs"],
  diff: ["patch"],
  json: ["jsonc", "jsonl"],
  kotlin: ["kt", "kts"],
  python: ["py", "rbs", "star", "starlark", "bzl"],
  rust: ["rs"],
  shellscript: ["sh", "bash", "shell", "zsh"],
  tsx: ["ts", "typescript", "mts", "js", "javascript", "jsx", "mjs", "cjs"],
  xml: ["html", "svg"],
  yaml: ["yml"],
};

// The JavaScript engine, because the content security policy allows no WebAssembly.
const core = createHighlighterCore({
  engine: createJavaScriptRegexEngine({ forgiving: true }),
  themes: [createCssVariablesTheme({ name: "tokens" })],
  langs: [],
});

/** `language` is a name or a file extension. Null for one that we have no grammar for. */
export async function highlight(code: string, language: string): Promise<Token[][] | null> {
  const name = language.toLowerCase();
  const lang = Object.keys(OTHER_NAMES).find((known) => OTHER_NAMES[known]?.includes(name)) ?? name;
  const grammar = GRAMMARS.get(lang);
  if (!grammar) return null;
  const highlighter = await core;
  if (!highlighter.getLoadedLanguages().includes(lang)) await highlighter.loadLanguage(grammar);
  return highlighter.codeToTokensBase(code, { lang, theme: "tokens", tokenizeMaxLineLength: 500 });
}
