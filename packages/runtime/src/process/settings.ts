import { homedir } from "node:os";
import { join, resolve } from "node:path";
import {
  DEFAULT_MODELS,
  type ModelClientOptions,
  modelOptionsFromEnvironment,
  type Provider,
  providersFromEnvironment,
} from "@rbs/agent";
import type { Signing } from "@rbs/git";
import { Refusal } from "@rbs/protocol";
import type { ProviderOptions } from "@rbs/sandbox";
import { z } from "zod";

const httpUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });
const serverUrl = httpUrl.refine(
  (url) => !/^[^/]*\/\/[^/]*@/.test(url),
  "must hold no user name or password",
);
const headerValue = z.string().regex(/^[ -~]+$/, "must be one line of ASCII, since it is sent in a header");

function choice<const Values extends [string, ...string[]]>(
  values: Values,
): z.ZodType<Values[number], string> {
  return z
    .string()
    .toLowerCase()
    .pipe(z.enum(values, { error: `must be one of ${values.join(", ")}` }));
}

function amount(min: number, max: number): z.ZodCoercedNumber {
  const error = `must be a number from ${min} to ${max}`;
  return z.coerce.number({ error }).min(min, error).max(max, error);
}

const Variables = z.object({
  ANTHROPIC_API_KEY: headerValue.optional(),
  ANTHROPIC_BASE_URL: serverUrl.optional(),
  ANTHROPIC_AUTH_TOKEN: headerValue.optional(),
  ANTHROPIC_WORKSPACE_ID: headerValue.optional(),
  ANTHROPIC_CUSTOM_HEADERS: z.string().optional(),
  ANTHROPIC_BEDROCK_BASE_URL: serverUrl.optional(),
  ANTHROPIC_VERTEX_BASE_URL: serverUrl.optional(),
  RBS_MODEL_STALL_SECONDS: amount(1, 86_400).optional(),
  OPENAI_API_KEY: headerValue.optional(),
  OPENAI_BASE_URL: serverUrl.optional(),
  GEMINI_API_KEY: headerValue.optional(),
  GOOGLE_GEMINI_BASE_URL: serverUrl.optional(),
  RBS_LOCAL_URL: serverUrl.optional(),
  RBS_LOCAL_KEY: headerValue.optional(),
  RBS_MODEL: z.string().optional(),
  RBS_SUMMARY_MODEL: z.string().optional(),
  RBS_MODEL_PROVIDER: choice(["anthropic", "bedrock", "vertex"]).default("anthropic"),
  RBS_MODEL_CONCURRENCY: amount(1, 10_000).optional(),
  RBS_HOME: z.string().optional(),
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, "must begin with postgres://")
    // One for a Unix socket may name no host.
    .refine(
      (url) => URL.canParse(url.replace("@/", "@host/")),
      "is no URL: check its port, and percent-encode any / ? or # in its password",
    )
    .optional(),
  RBS_DATABASE_POOL_SIZE: amount(3, 1000).transform(Math.floor).optional(),
  RBS_SANDBOX: choice(["auto", "docker", "bubblewrap", "kubernetes", "host"]).default("auto"),
  RBS_SANDBOX_IMAGE: z
    .string()
    .regex(/^[A-Za-z0-9][\w.:/@-]*$/, "must be an image's name, such as node:22")
    .optional(),
  RBS_CONTAINER_RUNTIME: z.string().optional(),
  RBS_KUBERNETES_NAMESPACE: z
    .string()
    .regex(
      /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/,
      "must be at most 63 small letters, digits and inner hyphens",
    )
    .optional(),
  DOCKER_HOST: z.string().optional(),
  RBS_URL: serverUrl
    .refine(
      (url) => !/\/\/[^/?#]+(\/+[^/]|[?#])/.test(url),
      "must have no path, since the dashboard is served at the root",
    )
    .optional(),
  RBS_SECRET_KEY: z.string().optional(),
  RBS_LEASE_SECONDS: amount(1, 3600).default(30),
  RBS_IDLE_SECONDS: amount(0, 3600).default(10),
  RBS_READY_CLONES: amount(0, 100).default(3),
  RBS_SEAT_IDLE_MINUTES: amount(0.01, 1440).default(30),
  RBS_WORKER_AGENTS: amount(1, 10_000).default(100),
  RBS_RETENTION_DAYS: amount(1, 36_500).optional(),
  RBS_LOG_LEVEL: choice(["debug", "info", "warn", "error", "silent"]).default("warn"),
  RBS_GITHUB_WEBHOOK_SECRET: z.string().optional(),
  RBS_GITHUB_TOKEN: headerValue.optional(),
  RBS_GITHUB_API_URL: serverUrl.optional(),
  RBS_GITLAB_URL: serverUrl.optional(),
  RBS_GITLAB_TOKEN: headerValue.optional(),
  RBS_GITLAB_WEBHOOK_SECRET: z.string().optional(),
  RBS_GITEA_URL: serverUrl.optional(),
  RBS_GITEA_TOKEN: headerValue.optional(),
  RBS_GITEA_WEBHOOK_SECRET: z.string().optional(),
  RBS_SIGNING_KEY: z
    .string()
    .refine((key) => !key.includes("-----BEGIN"), "must be a key's path or id, not the key itself")
    .optional(),
  RBS_SIGNING_FORMAT: choice(["ssh", "openpgp"]).default("ssh"),
  RBS_METRICS_TOKEN: headerValue.optional(),
  OTEL_EXPORTER_OTLP_ENDPOINT: httpUrl.optional(),
});

export const SETTING_NAMES: string[] = Object.keys(Variables.shape);

export interface Settings {
  home: string;
  databaseUrl?: string;
  databasePoolSize?: number;
  /** The dashboard's public address, with no final slash. */
  url?: string;
  secretKey?: string;
  /** The lead's model. */
  model: string;
  /** For teammates and subagents whose definition names none. */
  teammateModel: string;
  /** For commit messages and titles. `none` asks no model. */
  summaryModel?: string;
  modelClient: ModelClientOptions;
  /** Those that variables set up beside `modelClient`. */
  providers: Provider[];
  /** Whether `modelClient` has a login. */
  hasDefaultKey: boolean;
  /** Whether it, or any of `providers`, has. */
  hasModelKey: boolean;
  sandbox: Omit<ProviderOptions, "installationId" | "workerId">;
  leaseSeconds: number;
  /** How long an agent with nothing to do keeps its sandbox. */
  idleSeconds: number;
  /** For how many repositories a worker keeps a clone ready. */
  readyClones: number;
  /** How long a sandbox is kept for a person who does not use it. */
  seatIdleMinutes: number;
  workerAgents: number;
  retentionDays?: number;
  logLevel: string;
  github: { webhookSecret?: string; token?: string; apiUrl?: string };
  gitlab: { webhookSecret?: string; token?: string; url?: string };
  gitea: Settings["gitlab"];
  signing?: Signing;
  metricsToken?: string;
  tracesUrl?: string;
}

/** Checks every variable at once. One that is empty counts as unset. */
export function readSettings(env: Record<string, string | undefined>): Settings {
  const given = Object.fromEntries(SETTING_NAMES.map((name) => [name, env[name]?.trim() || undefined]));
  const parsed = Variables.safeParse(given);
  if (!parsed.success) {
    const faults = parsed.error.issues.map(({ path, message }) => `${String(path[0])} ${message}.`);
    throw new Refusal("invalid", `${faults.join("\n")}\n.env.example explains each setting.`);
  }
  const set = parsed.data;
  const modelClient = modelOptionsFromEnvironment(env);
  const providers = providersFromEnvironment(env);
  const hasDefaultKey =
    (modelClient.apiKey ?? modelClient.authToken) !== undefined || modelClient.useCloudIdentity === true;
  return {
    home: resolve(set.RBS_HOME ?? defaultHome(env)),
    databaseUrl: set.DATABASE_URL,
    databasePoolSize: set.RBS_DATABASE_POOL_SIZE,
    url: set.RBS_URL?.replace(/\/+$/, ""),
    secretKey: set.RBS_SECRET_KEY,
    model: set.RBS_MODEL ?? DEFAULT_MODELS.lead,
    teammateModel: set.RBS_MODEL ?? DEFAULT_MODELS.teammate,
    summaryModel: set.RBS_SUMMARY_MODEL,
    modelClient,
    providers,
    hasDefaultKey,
    hasModelKey: hasDefaultKey || providers.length > 0,
    sandbox: {
      choice: set.RBS_SANDBOX,
      defaultImage: set.RBS_SANDBOX_IMAGE,
      dockerHost: set.DOCKER_HOST,
      containerRuntime: set.RBS_CONTAINER_RUNTIME,
      kubernetes: { namespace: set.RBS_KUBERNETES_NAMESPACE },
    },
    leaseSeconds: set.RBS_LEASE_SECONDS,
    idleSeconds: set.RBS_IDLE_SECONDS,
    readyClones: Math.floor(set.RBS_READY_CLONES),
    seatIdleMinutes: set.RBS_SEAT_IDLE_MINUTES,
    workerAgents: Math.floor(set.RBS_WORKER_AGENTS),
    retentionDays: set.RBS_RETENTION_DAYS,
    logLevel: set.RBS_LOG_LEVEL,
    github: {
      webhookSecret: set.RBS_GITHUB_WEBHOOK_SECRET,
      token: set.RBS_GITHUB_TOKEN,
      apiUrl: set.RBS_GITHUB_API_URL,
    },
    gitlab: {
      webhookSecret: set.RBS_GITLAB_WEBHOOK_SECRET,
      token: set.RBS_GITLAB_TOKEN,
      url: set.RBS_GITLAB_URL,
    },
    gitea: {
      webhookSecret: set.RBS_GITEA_WEBHOOK_SECRET,
      token: set.RBS_GITEA_TOKEN,
      url: set.RBS_GITEA_URL,
    },
    signing: set.RBS_SIGNING_KEY ? { format: set.RBS_SIGNING_FORMAT, key: set.RBS_SIGNING_KEY } : undefined,
    metricsToken: set.RBS_METRICS_TOKEN,
    tracesUrl: set.OTEL_EXPORTER_OTLP_ENDPOINT,
  };
}

function defaultHome(env: Record<string, string | undefined>): string {
  if (process.platform === "darwin") return join(homedir(), "Library/Application Support/rbs");
  return join(env.XDG_DATA_HOME || join(homedir(), ".local/share"), "rbs");
}
