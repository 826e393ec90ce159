import { messageOf } from "@rbs/protocol";
import type { UseMutationResult, UseQueryResult } from "@tanstack/react-query";
import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { toast } from "@/ui/toast.tsx";
import { api, type QueryValues } from "./client.ts";

/** A GET, cached under its path. When only `query` changes, the old answer stays until the new one is there. */
export function useApi<Answer>(path: string | null, query?: QueryValues): UseQueryResult<Answer> {
  return useQuery<Answer>({
    queryKey: [path, query ?? {}],
    queryFn: () => api.get<Answer>(path ?? "", query),
    enabled: path !== null,
    placeholderData: (previous, last) =>
      last?.queryKey[0] === path ? keepPreviousData(previous) : undefined,
  });
}

export interface ActionOptions<Answer> {
  /** The paths whose answers the action changes. */
  refresh?: string[];
  /** Shown in a toast on success. */
  done?: string | ((answer: Answer) => string);
  onSuccess?: (answer: Answer) => void;
  /** The caller shows the error itself, as a form does. Otherwise it goes into a toast. */
  inline?: boolean;
}

export function useAction<Input = void, Answer = unknown>(
  run: (input: Input) => Promise<Answer>,
  { refresh = [], done, onSuccess, inline }: ActionOptions<Answer> = {},
): UseMutationResult<Answer, Error, Input> {
  const client = useQueryClient();
  return useMutation({
    mutationFn: (input: Input) => run(input),
    onSuccess: async (answer) => {
      await Promise.all(refresh.map((path) => client.invalidateQueries({ queryKey: [path] })));
      if (done) toast(typeof done === "string" ? done : done(answer));
      onSuccess?.(answer);
    },
    onError: (error) => {
      if (!inline) toast(messageOf(error), "danger");
    },
  });
}
