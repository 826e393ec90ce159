import { z } from "zod";
import { Budget } from "../events/index.ts";
import { DEFAULT_SESSION_BUDGET } from "./budget.ts";
import { ForgeTie } from "./forge-kinds.ts";
import { ModelDefaults } from "./models.ts";

const Command = z.string().max(20_000).default("");
const Names = z.array(z.string().trim().min(1).max(500)).max(500).default([]);

export const ServiceSettings = z.object({
  name: z.string().regex(/^[a-z0-9][a-z0-9-]{0,39}$/, "Use up to 40 lower-case letters, digits and hyphens"),
  image: z.string().trim().min(1).max(500),
  env: z.record(z.string(), z.string()).default({}),
  healthCheck: Command,
});
export type ServiceSettings = z.infer<typeof ServiceSettings>;

/** What an admin decides for a repository. An empty text means none, or the default. */
export const RepositorySettings = z.object({
  image: z.string().trim().max(500).default(""),
  setupCommand: Command,
  startCommand: Command,
  checkCommand: Command,
  /** Runs the app of a result or its base, for a person to look at. */
  previewCommand: Command,
  /** How long one proof may run the check for. */
  proofMinutes: z.number().min(0).max(240).default(10),
  /** How often a session's proof may send its findings to the team unasked. */
  proofRounds: z.number().int().min(0).max(5).default(0),
  services: z.array(ServiceSettings).max(10).default([]),
  network: z.enum(["none", "allowlist", "full"]).default("none"),
  allowedHosts: Names,
  privateHosts: Names,
  /** Agents may use their provider's web search, whatever `network` says. */
  webSearch: z.boolean().default(false),
  /** People paste a machine's whole bundle, which is over 200,000 characters on Debian. */
  caCertificate: z.string().max(800_000).default(""),
  memoryMb: z.number().int().min(64).default(4096),
  cpus: z.number().positive().default(2),
  processes: z.number().int().min(16).default(1024),
  diskMb: z.number().int().min(1).default(20_000),
  /** Set-up that reruns after an agent changed a lock file gets the set-up secrets. */
  setupSecretsOnRerun: z.boolean().default(false),
  /** Ids of repositories that are mounted read-only under `/repos`. */
  linkedRepositories: Names,
  /** Ids of repositories in which a lead may start a linked session. */
  linkedSessionRepositories: Names,
  allowedMcpUrls: Names,
  /** The submodules and Git LFS servers that the repository's files may name. */
  allowedGitUrls: Names,
  /** Each comes before the installation's default. */
  models: ModelDefaults.default({}),
  sessionBudget: Budget.default(DEFAULT_SESSION_BUDGET),
  dailyBudget: Budget.default({}),
  askFirstTools: Names,
  askFirstCommands: Names,
  /** Who may open a terminal, and so read the secrets of a sandbox. */
  terminalAccess: z.enum(["nobody", "admins", "members"]).default("admins"),
  /** Agents' memory goes to the branch `rbs/memory` instead of the default branch. */
  memoryReview: z.boolean().default(false),
  autoPush: z.boolean().default(false),
  /** Takes `{id}`, `{slug}`, `{user}` and `{date}`. */
  branchTemplate: z
    .string()
    .trim()
    .max(200)
    .includes("{id}", "The template must hold {id}")
    .default("rbs/{id}"),
  signCommits: z.boolean().default(false),
  draftPullRequests: z.boolean().default(false),
  allowedBots: Names,
  triggersPerHour: z.number().int().nonnegative().default(30),
  followUpRounds: z.number().int().nonnegative().max(20).default(3),
});
export type RepositorySettings = z.infer<typeof RepositorySettings>;

export const Repository = z.object({
  id: z.string(),
  name: z.string(),
  url: z.string(),
  /** `owner/name` */
  github: z.string().nullable(),
  /** Not stored: the API works it out from `github` and `url`. */
  forge: ForgeTie.nullish(),
  defaultBranch: z.string(),
  settings: RepositorySettings,
  createdAt: z.string(),
});
export type Repository = z.infer<typeof Repository>;

/** What the writer last read of the fields that a change names, so that another's change is not undone. */
export const ExpectedValues = z.looseObject({ settings: z.record(z.string(), z.unknown()).optional() });
export type ExpectedValues = z.infer<typeof ExpectedValues>;

export const GithubName = z.string().regex(/^[\w.-]+\/[\w.-]+$/, "Write it as owner/name");

export const AddRepository = z.object({
  url: z.string().trim().min(1).max(2000),
  github: GithubName.nullish(),
});
export type AddRepository = z.infer<typeof AddRepository>;
