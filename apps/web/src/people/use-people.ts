import type { PersonRecord } from "@rbs/protocol";
import type { UseQueryResult } from "@tanstack/react-query";
import { useApi } from "@/api/index.ts";

export function usePeople(): UseQueryResult<{ people: PersonRecord[] }> {
  return useApi("/people");
}
