import { type APIRequestContext, expect, request } from "@playwright/test";
import type { RepositorySettings, SessionDetail, SessionStatus } from "@rbs/protocol";
import type { Product } from "./product.ts";
import { createRepository } from "./repository.ts";

export const ADMIN = { name: "Admin", email: "admin@example.com", password: "a long enough password" };

export interface Admin {
  http: APIRequestContext;
  /** Paths start after `/api`. It throws unless the request succeeds. */
  api<Answer>(method: string, path: string, body?: unknown): Promise<Answer>;
  addRepository(
    files: Record<string, string | Buffer>,
    settings?: Partial<RepositorySettings>,
  ): Promise<{ id: string; path: string }>;
  startSession(repositoryId: string, prompt: string, more?: object): Promise<string>;
  waitFor(sessionId: string, status: SessionStatus): Promise<SessionDetail>;
}

/** Uses up the one-time link, and acts as the admin through the API. */
export async function createAdmin(product: Product): Promise<Admin> {
  const http = await request.newContext({
    baseURL: product.url,
    extraHTTPHeaders: { origin: product.url },
    timeout: 120_000,
  });
  const api = async <Answer>(method: string, path: string, data?: unknown): Promise<Answer> => {
    const response = await http.fetch(`/api${path}`, { method, data, maxRetries: 1 });
    const text = await response.text();
    if (!response.ok()) throw new Error(`${method} ${path} answered ${response.status()}: ${text}`);
    return JSON.parse(text || "null");
  };
  await api("POST", "/invitations/accept", { ...ADMIN, token: new URL(product.joinLink).hash.slice(1) });
  return {
    http,
    api,
    async addRepository(files, settings) {
      const path = createRepository(product.home, files);
      const { id } = await api<{ id: string }>("POST", "/repositories", { url: path });
      if (settings) await api("PATCH", `/repositories/${id}`, { settings });
      return { id, path };
    },
    async startSession(repositoryId, prompt, more) {
      return (await api<{ id: string }>("POST", "/sessions", { repositoryId, prompt, ...more })).id;
    },
    async waitFor(sessionId, status) {
      const read = (): Promise<SessionDetail> => api("GET", `/sessions/${sessionId}`);
      await expect
        .poll(async () => (await read()).status, { timeout: 150_000, intervals: [250] })
        .toBe(status);
      return read();
    },
  };
}
