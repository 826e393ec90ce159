import { ModelError } from "./model-error.ts";
import type { ModelClientOptions } from "./types.ts";

/** Naming a cloud as the provider is the operator's consent to use the machine's identity there. */
export function modelOptionsFromEnvironment(env: Record<string, string | undefined>): ModelClientOptions {
  const read = (name: string): string | undefined => env[name]?.trim() || undefined;
  const concurrency = read("RBS_MODEL_CONCURRENCY");
  if (concurrency && !/^[1-9]\d*$/.test(concurrency))
    throw new ModelError(
      "bad_request",
      `RBS_MODEL_CONCURRENCY is "${concurrency}". Use a whole number, 1 or more.`,
    );
  const maxConcurrency = concurrency ? Number(concurrency) : undefined;

  const provider = read("RBS_MODEL_PROVIDER")?.toLowerCase() ?? "anthropic";
  switch (provider) {
    case "anthropic":
      return {
        provider,
        maxConcurrency,
        apiKey: read("ANTHROPIC_API_KEY"),
        baseURL: read("ANTHROPIC_BASE_URL"),
      };
    case "bedrock":
      return {
        provider,
        maxConcurrency,
        apiKey: read("AWS_BEARER_TOKEN_BEDROCK"),
        baseURL: read("ANTHROPIC_BEDROCK_BASE_URL"),
        region: read("AWS_REGION") ?? read("AWS_DEFAULT_REGION"),
        useCloudIdentity: true,
      };
    case "vertex":
      return {
        provider,
        maxConcurrency,
        apiKey: read("RBS_VERTEX_ACCESS_TOKEN"),
        baseURL: read("ANTHROPIC_VERTEX_BASE_URL"),
        region: read("CLOUD_ML_REGION"),
        projectId: read("ANTHROPIC_VERTEX_PROJECT_ID"),
        useCloudIdentity: true,
      };
    default:
      throw new ModelError(
        "bad_request",
        `RBS_MODEL_PROVIDER is "${provider}". Use anthropic, bedrock or vertex.`,
      );
  }
}
