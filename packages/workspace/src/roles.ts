import type { Role } from "./types.ts";

export interface RoleMatch {
  role: Role;
  why: string;
  /** The wanted capabilities that the role covers. */
  matched: string[];
}

const FALLBACK_ROLE = "engineer";

/** The role that fits best; a workspace's own wins a tie. Null only when there are no roles. */
export function matchRole(roles: readonly Role[], capabilities: readonly string[]): RoleMatch | null {
  const [best] = roles
    .map((role) => ({ role, fits: capabilities.map((wanted) => fit(role, wanted)) }))
    .toSorted((a, b) => sum(b.fits) - sum(a.fits) || Number(a.role.builtin) - Number(b.role.builtin));
  if (!best) return null;
  const matched = capabilities.filter((_, index) => best.fits[index] !== 0);
  if (matched.length === 0) {
    const role = roles.find(({ name }) => name === FALLBACK_ROLE) ?? best.role;
    const cause = capabilities.length
      ? `No role declares ${capabilities.join(" or ")}`
      : "Nothing was asked for";
    return { role, matched, why: `${cause}, so the general role ${role.name} was chosen.` };
  }
  const missing = capabilities.filter((wanted) => !matched.includes(wanted));
  const gap = missing.length ? `, but not ${missing.join(", ")}` : "";
  const declared = best.role.capabilities.join(", ") || "none";
  const why = `${best.role.name} fits best: it covers ${matched.join(", ")}${gap} (its capabilities: ${declared}).`;
  return { role: best.role, matched, why };
}

/** 1 for the same capability however it is spelt, and at most 0.5 for one that shares words. */
function fit(role: Role, wanted: string): number {
  const wantedWords = stems(wanted);
  if (wantedWords.length === 0) return 0;
  const scores = [...role.capabilities, role.name].map((capability) => {
    const words = stems(capability);
    if (words.join("") === wantedWords.join("")) return 1;
    return wantedWords.filter((word) => words.includes(word)).length / (wantedWords.length + words.length);
  });
  return Math.max(...scores);
}

function stems(capability: string): string[] {
  const words = capability.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
  return (words.match(/[\p{L}\p{N}+#]+/gu) ?? []).map((word) => word.replace(/(?<=.{3})(?:ing|s)$/, ""));
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
