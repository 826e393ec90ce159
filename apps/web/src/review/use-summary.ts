import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { api, type QueryValues } from "@/api/index.ts";
import { useSession } from "@/session/session-context.tsx";

const WHILE_RUNNING_MS = 2000;

/** Something that the server folds from the log, read again as the log grows. */
export function useSummary<Answer>(name: string, query?: QueryValues): UseQueryResult<Answer> {
  const { path, team, lastSeq } = useSession();
  const running = team.session.status === "running";
  return useQuery({
    queryKey: [`${path}/${name}`, query, running || lastSeq],
    queryFn: () => api.get<Answer>(`${path}/${name}`, query),
    refetchInterval: running && WHILE_RUNNING_MS,
    placeholderData: keepPreviousData,
    gcTime: 10_000,
  });
}
