import { setTimeout as sleep } from "node:timers/promises";
import type { MessageCreateParamsStreaming } from "@anthropic-ai/sdk/resources/messages";
import { FALLBACK_LIMITS, knownLimits } from "./catalog.ts";
import { classifyFailure, type PassingFailure } from "./failure.ts";
import { ModelError } from "./model-error.ts";
import { type Connection, connect, loginHint } from "./provider.ts";
import { RateGate } from "./rate-gate.ts";
import { ReplyAssembler } from "./reply-assembler.ts";
import type {
  ModelClient,
  ModelClientOptions,
  ModelLimits,
  Reply,
  ReplyOptions,
  RequestBody,
} from "./types.ts";

const DEFAULT_CONCURRENCY = 128;
const DEFAULT_ATTEMPTS = 10;
const DEFAULT_RETRY_BASE_MS = 500;
const LONGEST_BACKOFF_MS = 30_000;
const LONGEST_RETRY_AFTER_MS = 15 * 60_000;
const LOOKUP_TIMEOUT_MS = 10_000;
/** A large team meets rate limits in ordinary work, so they get more attempts than faults do. */
const RATE_LIMIT_PATIENCE = 5;

class RetryingClient implements ModelClient {
  readonly #options: ModelClientOptions;
  readonly #gate: RateGate;
  readonly #limits = new Map<string, Promise<ModelLimits>>();
  #connection: Promise<Connection> | undefined;

  constructor(options: ModelClientOptions) {
    this.#options = options;
    this.#gate = new RateGate(options.maxConcurrency ?? DEFAULT_CONCURRENCY);
  }

  async reply(body: RequestBody, options: ReplyOptions = {}): Promise<Reply> {
    const { signal } = options;
    const connection = await this.#connect();
    for (let attempt = 1; ; attempt++) {
      const assembler = new ReplyAssembler(body.model);
      const leave = await this.#gate.enter(options.fairnessKey ?? "", signal);
      let waitMs: number;
      try {
        await stream(connection, body, assembler, options);
        this.#gate.widen();
        return assembler.reply();
      } catch (error) {
        if (assembler.started) {
          const { content, usage, costUsd } = assembler.reply();
          options.onCutShort?.({ content, usage, costUsd });
        }
        signal?.throwIfAborted();
        const failure = classifyFailure(error, { model: body.model, loginHint: loginHint(this.#options) });
        if (failure instanceof ModelError) throw failure;
        waitMs = this.#planRetry(failure, attempt);
        options.onRetry?.({ attempt, reason: failure.reason, waitMs });
      } finally {
        leave();
      }
      await sleep(waitMs, undefined, { signal }).catch(() => signal?.throwIfAborted());
    }
  }

  limits(model: string): Promise<ModelLimits> {
    const known = this.#options.limits?.[model] ?? knownLimits(model);
    if (known) return Promise.resolve(known);
    const limits = this.#limits.get(model) ?? this.#lookUp(model);
    this.#limits.set(model, limits);
    return limits;
  }

  pauseUntil(untilMs: number): void {
    this.#gate.pauseUntil(untilMs);
  }

  #connect(): Promise<Connection> {
    this.#connection ??= connect(this.#options);
    return this.#connection;
  }

  async #lookUp(model: string): Promise<ModelLimits> {
    try {
      const { models } = await this.#connect();
      const info = await models?.retrieve(model, {}, { timeout: LOOKUP_TIMEOUT_MS });
      return {
        contextTokens: info?.max_input_tokens || FALLBACK_LIMITS.contextTokens,
        maxOutputTokens: info?.max_tokens || FALLBACK_LIMITS.maxOutputTokens,
      };
    } catch {
      // Gateways often lack the route, so it is asked again only now and then.
      setTimeout(() => this.#limits.delete(model), 5 * 60_000).unref();
      return FALLBACK_LIMITS;
    }
  }

  /** Returns how long to wait, or throws when it is time to give up. */
  #planRetry({ reason, rateLimited, retryAfterMs }: PassingFailure, attempt: number): number {
    const {
      maxAttempts = DEFAULT_ATTEMPTS,
      retryBaseMs = DEFAULT_RETRY_BASE_MS,
      onRateLimited,
    } = this.#options;
    const backoff = Math.min(LONGEST_BACKOFF_MS, retryBaseMs * 2 ** (attempt - 1));
    const waitMs = Math.ceil(retryAfterMs ?? backoff * (1 - Math.random() / 4));
    if (waitMs > LONGEST_RETRY_AFTER_MS)
      throw new ModelError(
        "unavailable",
        `${reason}. It asks for a wait of ${Math.ceil(waitMs / 60_000)} minutes. Send a message after that to go on.`,
      );
    if (rateLimited) {
      const untilMs = Date.now() + waitMs;
      this.#gate.narrow();
      this.#gate.pauseUntil(untilMs);
      onRateLimited?.(untilMs);
    }
    if (attempt >= maxAttempts * (rateLimited ? RATE_LIMIT_PATIENCE : 1))
      throw new ModelError(
        "unavailable",
        `Gave up on the model API after ${attempt} attempts. ${reason}. Check the network and the API's address, then send a message to go on.`,
      );
    return waitMs;
  }
}

async function stream(
  connection: Connection,
  body: RequestBody,
  assembler: ReplyAssembler,
  { signal, onDelta }: ReplyOptions,
): Promise<void> {
  // Our blocks are open-ended, so that unknown kinds survive; the SDK's are a closed union.
  const events = await connection.messages.create(body as unknown as MessageCreateParamsStreaming, {
    signal,
  });
  try {
    for await (const event of events) {
      const delta = assembler.add(event);
      if (delta?.text) onDelta?.(delta);
    }
  } catch (error) {
    // A reply that is complete has been paid for, however its connection ends.
    if (!assembler.finished) throw error;
  }
  signal?.throwIfAborted();
  if (!assembler.finished) throw new Error("the stream ended before the reply did");
}

export function createModelClient(options: ModelClientOptions): ModelClient {
  return new RetryingClient(options);
}
