import type { MessageCreateParamsStreaming } from "@anthropic-ai/sdk/resources/messages";
import { ANTHROPIC_ORIGIN } from "@rbs/protocol";
import type { ModelAdapter } from "../adapter.ts";
import { clientFor } from "../client.ts";
import type { Gathering } from "../gather-chunks.ts";
import type { ModelClient, ModelRequest } from "../types.ts";
import { type Connection, connect, loginHint } from "./connection.ts";
import { classifyFailure } from "./failure.ts";
import { joinDeltas } from "./join-deltas.ts";
import type { AnthropicOptions, ModelClientOptions } from "./options.ts";
import { buildRequest, type RequestBody } from "./request.ts";
import { readStream, usageEvent } from "./stream.ts";

const LOOKUP_TIMEOUT_MS = 10_000;

/** Bedrock refuses Anthropic's own names, and adds a version to those that end in a date. */
function bedrockId(model: string): string {
  if (!model.startsWith("claude-")) return model;
  return `global.anthropic.${model}${/-\d{8}$/.test(model) ? "-v1:0" : ""}`;
}

/** The Messages API: Anthropic's own, a gateway's, Bedrock's or Vertex's. */
export function anthropicAdapter(options: AnthropicOptions): ModelAdapter {
  let connection: Promise<Connection> | undefined;
  const connected = (): Promise<Connection> => (connection ??= connect(options));
  const encode = (request: ModelRequest): RequestBody =>
    buildRequest(options.provider === "bedrock" ? { ...request, model: bedrockId(request.model) } : request);
  const hints = options.hints ?? { loginHint: loginHint(options), addressHint: "ANTHROPIC_BASE_URL" };
  return {
    origin: () => ANTHROPIC_ORIGIN,
    encode,
    async *stream(request, signal, isWatched) {
      const { messages } = await connected();
      // Our blocks are open-ended, so that unknown kinds survive; the SDK's are a closed union.
      const body = encode(request) as unknown as MessageCreateParamsStreaming;
      if (request.maxTokens === 0) {
        // There is nothing to stream when only the cache is renewed.
        const { usage, model } = await messages.create({ ...body, stream: false }, { signal });
        yield usageEvent(usage, model);
        yield { type: "end", stopReason: "max_tokens", stopDetails: null };
        return;
      }
      // The SDK hands these to `modelFetch`.
      const fetchOptions: object = {
        condense: joinDeltas,
        isWatched,
        stallMs: options.stallMs,
      } satisfies Gathering;
      yield* readStream(await messages.create(body, { signal, fetchOptions }));
    },
    classify: (error, model) => classifyFailure(error, { model, ...hints }),
    async limits(model) {
      const { models } = await connected();
      const info = await models?.retrieve(model, {}, { timeout: LOOKUP_TIMEOUT_MS });
      return {
        contextTokens: info?.max_input_tokens ?? undefined,
        maxOutputTokens: info?.max_tokens ?? undefined,
      };
    },
  };
}

export function createModelClient(options: ModelClientOptions): ModelClient {
  return clientFor(anthropicAdapter(options), options);
}
