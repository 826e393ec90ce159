export type Tone = "muted" | "working" | "attention" | "success" | "danger";

export const TONE_TEXT: Record<Tone, string> = {
  muted: "text-muted",
  working: "text-working",
  attention: "text-attention",
  success: "text-success",
  danger: "text-danger",
};
