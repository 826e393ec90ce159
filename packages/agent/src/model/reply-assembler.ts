import type {
  Usage as ApiUsage,
  RawContentBlockDelta,
  RawMessageStreamEvent,
} from "@anthropic-ai/sdk/resources/messages";
import { costOf } from "./catalog.ts";
import type { ContentBlock, Delta, Reply, ToolCall, Usage } from "./types.ts";

interface OpenBlock {
  block: ContentBlock;
  /** The SDK would complete cut JSON into a plausible object, so the raw text is kept and parsed strictly. */
  json: string;
}

function parseInput({ block, json }: OpenBlock): Pick<ToolCall, "input" | "malformed"> {
  try {
    const input: unknown = json.trim() === "" ? (block.input ?? {}) : JSON.parse(json);
    if (typeof input === "object" && input !== null && !Array.isArray(input)) return { input };
    return { input: {}, malformed: "The input is not a JSON object." };
  } catch (error) {
    return { input: {}, malformed: `The input is not valid JSON: ${(error as SyntaxError).message}` };
  }
}

/** Folds one stream's events into a reply. */
export class ReplyAssembler {
  started = false;
  finished = false;
  readonly #blocks = new Map<number, OpenBlock>();
  readonly #requestedModel: string;
  #model: string;
  #usage: Partial<ApiUsage> = {};
  #stopReason: string | null = null;
  #stopDetails: Record<string, unknown> | null = null;

  constructor(model: string) {
    this.#requestedModel = model;
    this.#model = model;
  }

  /** Returns what a watcher should be shown, if anything. */
  add(event: RawMessageStreamEvent): Delta | null {
    switch (event.type) {
      case "message_start":
        this.started = true;
        this.#model = event.message.model ?? this.#model;
        this.#usage = { ...event.message.usage };
        return null;
      case "content_block_start":
        this.#blocks.set(event.index, { block: { ...event.content_block }, json: "" });
        return null;
      case "content_block_delta":
        return this.#extend(event.index, event.delta);
      case "message_delta":
        this.#stopReason = event.delta.stop_reason ?? this.#stopReason;
        if (event.delta.stop_details) this.#stopDetails = { ...event.delta.stop_details };
        // Counts are cumulative, and null where they have not changed.
        Object.assign(
          this.#usage,
          Object.fromEntries(Object.entries(event.usage ?? {}).filter(([, count]) => count !== null)),
        );
        return null;
      case "message_stop":
        this.finished = true;
        return null;
      default:
        return null;
    }
  }

  #extend(index: number, delta: RawContentBlockDelta): Delta | null {
    const open = this.#blocks.get(index);
    if (!open) throw new Error(`the stream extends block ${index}, which it never began`);
    const { block } = open;
    switch (delta.type) {
      case "text_delta":
        block.text = `${block.text ?? ""}${delta.text}`;
        return { kind: "text", text: delta.text };
      case "thinking_delta":
        block.thinking = `${block.thinking ?? ""}${delta.thinking}`;
        return { kind: "thinking", text: delta.thinking };
      case "input_json_delta":
        open.json += delta.partial_json;
        return { kind: "tool", text: delta.partial_json };
      case "signature_delta":
        block.signature = delta.signature;
        return null;
      case "citations_delta":
        block.citations = [...(Array.isArray(block.citations) ? block.citations : []), delta.citation];
        return null;
      default:
        return null;
    }
  }

  reply(): Reply {
    const stopReason = this.#stopReason ?? "unknown";
    const wasCut = stopReason === "max_tokens" || stopReason === "model_context_window_exceeded";
    const blocks = [...this.#blocks.values()];
    const content: ContentBlock[] = [];
    const calls: ToolCall[] = [];
    for (const open of blocks) {
      const { block } = open;
      // The API writes empty text blocks, but refuses them when they are sent back.
      if (block.type === "text" && !block.text) continue;
      if (block.type !== "tool_use") {
        content.push(open.json ? { ...block, input: parseInput(open).input } : block);
        continue;
      }
      const parsed =
        wasCut && open === blocks.at(-1)
          ? { input: {}, malformed: "The input was cut off by the token limit." }
          : parseInput(open);
      content.push({ ...block, input: parsed.input });
      calls.push({ id: String(block.id), name: String(block.name), ...parsed });
    }
    const text = content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("");
    return {
      content,
      calls,
      text,
      stopReason,
      stopDetails: this.#stopDetails,
      model: this.#model,
      ...this.#bill(),
    };
  }

  #bill(): Pick<Reply, "usage" | "costUsd"> {
    const usage: Usage = {
      input: this.#usage.input_tokens ?? 0,
      output: this.#usage.output_tokens ?? 0,
      cacheRead: this.#usage.cache_read_input_tokens ?? 0,
      cacheWrite: this.#usage.cache_creation_input_tokens ?? 0,
    };
    const surcharges = {
      hourCacheWrite: this.#usage.cache_creation?.ephemeral_1h_input_tokens,
      inferenceGeo: this.#usage.inference_geo,
    };
    return {
      usage,
      costUsd: costOf(this.#model, usage, surcharges) ?? costOf(this.#requestedModel, usage, surcharges),
    };
  }
}
