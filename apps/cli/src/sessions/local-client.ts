import { EventEmitter, once } from "node:events";
import { isAbsolute } from "node:path";
import { modelConnections } from "@rbs/agent";
import { allFeatures } from "@rbs/features";
import { changeModel } from "@rbs/features/agent-context";
import { exportSession } from "@rbs/features/review";
import { LEAD, type Person, type Repository } from "@rbs/protocol";
import {
  addRepository,
  answerApproval,
  changeBudget,
  controlSession,
  defaultModel,
  finishPrivateWork,
  openRuntime,
  type Runtime,
  readSettings,
  sendMessage,
  sessionDiff,
  sessionPatch,
  startSession,
  startWorker,
  type Worker,
} from "@rbs/runtime";
import {
  changeRepository,
  getRepository,
  getSession,
  hasWorker,
  listenForSignals,
  listSessions,
  readEvents,
  reserveSession,
} from "@rbs/store";
import { settleEnvironment } from "../environment/checkout-environment.ts";
import { askGit } from "../local-git.ts";
import { addressOf } from "../repository-address.ts";
import { tell } from "../terminal/output.ts";
import { localBranchClient } from "./branch-client.ts";
import type { SessionClient } from "./client.ts";
import { localFilesClient } from "./files-client.ts";
import { localTrialClient, type Prepare } from "./local-trial-client.ts";
import { localProofClient } from "./proof-client.ts";

/** Signals are lost while Postgres restarts, so the log is also read this often. */
const POLL_MS = 1000;
const RECENT_FETCH_MS = 2000;
/** A step's events are read together, and not while the step waits for this thread. */
const GATHER_MS = 60;

/** Runs sessions in this process, on a worker that takes no other. */
export async function localClient(interrupt = new AbortController().signal): Promise<SessionClient> {
  const [runtime, by] = await Promise.all([
    openRuntime(readSettings(process.env), { features: allFeatures, onProgress: tell, isShortLived: true }),
    currentUser(),
  ]);
  const { db } = runtime;
  let worker: Worker | undefined;
  let watch: Promise<SessionClient["waitForEvents"]> | undefined;
  const prepare: Prepare = async (repo, models, settings) => {
    const url = addressOf(repo);
    // Trying the sandbox takes a while, and its fault is reported below.
    runtime.sandboxes().catch(() => {});
    void modelConnections();
    const repository = await addRepository(runtime, { url });
    for (const model of new Set(models)) await checkCanRun(runtime, repository, model);
    const local = await settleEnvironment(runtime, repository, settings, interrupt);
    worker = await startWorker(runtime, { shared: false });
    return { repositoryId: repository.id, isCheckout: isAbsolute(url), local };
  };

  return {
    async list({ mine, ...filter }) {
      if (mine) throw new Error("--mine needs --server, since you have an account only there.");
      return listSessions(db, filter, null);
    },
    get: (id) => getSession(db, id),
    events: (id, after) => readEvents(db, id, { after }),
    async waitForEvents(id, after) {
      if (watch) return (await watch)(id, after);
      // Events from before the listener began are found by the caller's next read.
      watch = watchLog(runtime, id);
      await watch;
    },
    diff: (id) => sessionDiff(runtime, id),
    patch: (id) => sessionPatch(runtime, id),
    export: (id, format) => exportSession(runtime, id, format),
    async changeSettings(repositoryId, settings) {
      await changeRepository(db, repositoryId, { settings });
    },
    async start(repo, job, settings) {
      const begunAt = Date.now();
      const { repositoryId, isCheckout, local } = await prepare(repo, [job.model], settings);
      const options = { workingTree: isCheckout && job.base === undefined, local };
      // The checkout was fetched a moment ago, unless a question has kept the person since.
      const askedAt = Math.max(begunAt, Date.now() - RECENT_FETCH_MS);
      return startSession(runtime, { ...job, repositoryId, by, reserved: true, options, askedAt });
    },
    async continueHere(session, wake) {
      if (!session.options.demo)
        await checkCanRun(runtime, await getRepository(db, session.repositoryId), session.options.model);
      worker = await startWorker(runtime, { shared: false });
      await reserveSession(db.pool, session.id, runtime.id);
      await wake();
    },
    hasWorker: (id) => hasWorker(db, id),
    send: (id, message, to = LEAD) =>
      sendMessage(runtime, id, { to, message, reserved: Boolean(worker) }, by),
    answer: (id, requestId, answer) => answerApproval(runtime, id, requestId, answer, by),
    control: (id, control) => controlSession(runtime, id, control, by),
    setModel: (id, model) => changeModel(runtime, id, { model }, by),
    setBudget: (id, budget) => changeBudget(runtime, id, budget, by),
    branch: await localBranchClient(runtime, by),
    files: localFilesClient(runtime, by),
    proof: localProofClient(runtime, by, interrupt),
    trials: localTrialClient(runtime, by, prepare, interrupt),
    async finish(id) {
      await worker?.stop();
      worker = undefined;
      // Whoever stopped it from elsewhere may not have written its branch yet. Stopping again does.
      if ((await getSession(db, id, [])).status === "stopped") await controlSession(runtime, id, "stop", by);
      await finishPrivateWork(runtime, id);
    },
    async close() {
      await worker?.stop({ graceMs: 0 });
      await runtime.close();
    },
  };
}

export async function currentUser(): Promise<Person> {
  const [name, email] = await Promise.all(
    ["user.name", "user.email"].map((key) => askGit(".", "config", key)),
  );
  return { id: null, name: name ?? process.env.USER ?? "the command line", email };
}

/** Refuses before a session exists that could only fail. */
export async function checkCanRun(runtime: Runtime, repository: Repository, chosen?: string): Promise<void> {
  const { hasModelKey } = runtime.settings;
  const model = await defaultModel(runtime, repository, "lead", { chosen });
  const { problem } = await runtime.model.route(model);
  if (problem && !hasModelKey && model.includes(":")) throw new Error(problem);
  if (problem && !hasModelKey)
    throw new Error('ANTHROPIC_API_KEY is not set. Set it and try again, or see the demo with "rbs serve".');
  await runtime.sandboxes();
}

async function watchLog(runtime: Runtime, id: string): Promise<SessionClient["waitForEvents"]> {
  const signals = await listenForSignals(runtime.db, ["log"]);
  runtime.onClose(() => signals.close());
  const growth = new EventEmitter();
  let latest = 0;
  signals.on("log", ({ sessionId, seq, news }) => {
    if (sessionId !== id) return;
    latest = Math.max(latest, seq);
    if (news) growth.emit("grew");
    else setTimeout(() => growth.emit("grew"), GATHER_MS).unref();
  });
  return async (_id, after) => {
    if (latest <= after) await once(growth, "grew", { signal: AbortSignal.timeout(POLL_MS) }).catch(() => {});
  };
}
