import { blockersOf, TaskStatus, type TaskView } from "@rbs/protocol";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAccess } from "@/api/index.ts";
import { useSession } from "@/session/session-context.tsx";
import { Button, Section, setUrlParams, useUrlParam } from "@/ui/index.ts";
import { AddTaskDialog, STATUS_WORDS, TaskDialog } from "./task-dialogs.tsx";

export function Board(): ReactNode {
  const { tasks } = useSession().team;
  const { canAct } = useAccess();
  const [adding, setAdding] = useState(false);
  const openId = useUrlParam("task");
  const opened = tasks.find(({ id }) => id === openId);
  return (
    <Section
      title="Board"
      actions={
        canAct && (
          <Button icon={Plus} onClick={() => setAdding(true)}>
            Task
          </Button>
        )
      }
    >
      {tasks.length === 0 ? (
        <p className="text-muted">No tasks yet. A task that nothing blocks wakes a teammate who fits it.</p>
      ) : (
        <div className="grid gap-3 md:grid-cols-4">
          {TaskStatus.options.map((status) => {
            const column = tasks.filter((task) => task.status === status);
            return (
              <section
                key={status}
                aria-label={STATUS_WORDS[status]}
                className="flex min-w-0 flex-col gap-1 rounded-md bg-panel p-1"
              >
                <h3 className="flex h-7 items-center gap-2 px-2 font-semibold text-xs">
                  {STATUS_WORDS[status]}
                  <span className="font-normal text-muted">{column.length}</span>
                </h3>
                {column.map((task) => (
                  <TaskCard key={task.id} task={task} />
                ))}
              </section>
            );
          })}
        </div>
      )}
      {adding && <AddTaskDialog onClose={() => setAdding(false)} />}
      {opened && <TaskDialog task={opened} onClose={() => setUrlParams({ task: null })} />}
    </Section>
  );
}

function TaskCard({ task }: { task: TaskView }): ReactNode {
  const { team } = useSession();
  const blockers = task.status === "open" ? blockersOf(team, task) : [];
  const who = task.owner ?? (task.assignee && `for ${task.assignee}`);
  return (
    <button
      type="button"
      data-row
      onClick={() => setUrlParams({ task: task.id })}
      className="flex flex-col gap-1 rounded-md border bg-page p-2 text-left hover:border-muted/50"
    >
      <span className="wrap-anywhere line-clamp-3">{task.title}</span>
      {task.note && (
        <span className="wrap-anywhere line-clamp-2 text-muted text-xs">{task.note.slice(0, 300)}</span>
      )}
      <span className="w-full truncate text-muted text-xs">
        {[`#${task.id}`, who].filter(Boolean).join(" · ")}
        {blockers.length > 0 && <span className="text-attention"> · blocked by #{blockers.join(", #")}</span>}
      </span>
    </button>
  );
}
