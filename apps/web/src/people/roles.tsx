import { PersonRole, roleAllows } from "@rbs/protocol";
import type { ReactNode } from "react";

export const ROLE_NAMES: Record<PersonRole, string> = { viewer: "Viewer", member: "Member", admin: "Admin" };

export const ROLE_HINT =
  "Viewers read, members also run sessions, and admins also manage people and repositories.";

export function RoleOptions({ upTo = "admin" }: { upTo?: PersonRole }): ReactNode {
  return PersonRole.options
    .filter((role) => roleAllows(upTo, role))
    .map((role) => (
      <option key={role} value={role}>
        {ROLE_NAMES[role]}
      </option>
    ));
}
