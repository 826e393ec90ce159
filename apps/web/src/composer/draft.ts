import { messageOf } from "@rbs/protocol";
import { useState } from "react";
import { formatBytes } from "@/ui/index.ts";
import { imageTypeOf } from "./image-type.ts";

const MAX_IMAGES = 10;
const MAX_IMAGE_BYTES = 20_000_000;

export interface DraftImage {
  id: number;
  name: string;
  mediaType: string;
  base64: string;
}

export interface Draft {
  text: string;
  images: DraftImage[];
  problem: string | null;
  setText(text: string): void;
  attach(files: File[]): Promise<void>;
  remove(image: DraftImage): void;
  clear(): void;
}

let lastImageId = 0;

async function readImage(file: File): Promise<DraftImage> {
  if (file.size > MAX_IMAGE_BYTES)
    throw new Error(
      `${file.name} is ${formatBytes(file.size)}. An image may be up to ${formatBytes(MAX_IMAGE_BYTES)}.`,
    );
  const mediaType = imageTypeOf(new Uint8Array(await file.slice(0, 12).arrayBuffer()));
  if (!mediaType) throw new Error(`${file.name} is not a PNG, JPEG, GIF or WebP image.`);
  const url = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
  return { id: ++lastImageId, name: file.name, mediaType, base64: url.slice(url.indexOf(",") + 1) };
}

/** A message being written. Its text outlives a reload of this tab. */
export function useDraft(name: string): Draft {
  const key = `draft:${name}`;
  const [text, showText] = useState(() => sessionStorage.getItem(key) ?? "");
  const [images, setImages] = useState<DraftImage[]>([]);
  const [problem, setProblem] = useState<string | null>(null);
  const setText = (next: string): void => {
    showText(next);
    try {
      sessionStorage.setItem(key, next);
    } catch {
      // Storage is full. The text is still on the page, and an older one must not come back.
      sessionStorage.removeItem(key);
    }
  };
  return {
    text,
    images,
    problem,
    setText,
    async attach(files) {
      const room = MAX_IMAGES - images.length;
      const results = await Promise.allSettled(files.slice(0, room).map(readImage));
      const problems = results.flatMap((result) =>
        result.status === "rejected" ? [messageOf(result.reason)] : [],
      );
      if (files.length > room) problems.push(`A message holds up to ${MAX_IMAGES} images.`);
      setProblem(problems.join(" ") || null);
      setImages((before) => [
        ...before,
        ...results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : [])),
      ]);
    },
    remove: (image) => setImages((before) => before.filter((other) => other !== image)),
    clear() {
      setText("");
      setImages([]);
      setProblem(null);
    },
  };
}
