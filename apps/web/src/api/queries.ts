import type { InboxItem, Me, Repository, ServerStatus, SessionSummary } from "@rbs/protocol";
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { api } from "./client.ts";
import { useApi } from "./requests.ts";

export interface Inbox {
  items: InboxItem[];
  waiting: SessionSummary[];
}

const STATUS_INTERVAL_MS = 15_000;

export function useMe(): UseQueryResult<Me> {
  return useQuery({ queryKey: ["/me"], queryFn: () => api.get<Me>("/me"), staleTime: 60_000 });
}

/** Decides only what the page offers: the server enforces access. */
export function useAccess(): { isAdmin: boolean; canAct: boolean } {
  const role = useMe().data?.role;
  return { isAdmin: role === "admin", canAct: role === "admin" || role === "member" };
}

export function useStatus(): UseQueryResult<ServerStatus> {
  return useQuery({
    queryKey: ["/status"],
    queryFn: () => api.get<ServerStatus>("/status"),
    refetchInterval: ({ state }) => (state.data?.workers === 0 ? 3000 : STATUS_INTERVAL_MS),
  });
}

export function useInbox(): UseQueryResult<Inbox> {
  return useApi("/inbox");
}

export function useInboxCount(): number {
  const { data } = useInbox();
  return data ? data.items.length + data.waiting.length : 0;
}

export function useRepositories(): UseQueryResult<{ repositories: Repository[] }> {
  return useApi("/repositories");
}
