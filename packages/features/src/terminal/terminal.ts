import type { Duplex } from "node:stream";
import {
  messageOf,
  type Person,
  type TerminalEnding,
  TerminalMessage,
  TerminalSize,
  terminalMessage,
} from "@rbs/protocol";
import { type Environment, maskerFor, type Runtime } from "@rbs/runtime";
import type { StreamedProcess } from "@rbs/sandbox";
import { repositoryIdOfSession, withSession } from "@rbs/store";
import type { Hold, SeatPlace } from "../seats/index.ts";
import { frame, readFrames } from "./frames.ts";
import type { Guest } from "./guest.ts";
import { Scrollback } from "./scrollback.ts";

const FIRST_ATTACH_MS = 60_000;
const PIECE_BYTES = 256 * 1024;
/** Input that waits for the program to start, or for a set-up to end, holds its sender back beyond this. */
const EARLY_INPUT_BYTES = 64 * 1024;

const FOR_A_PERSON = { TERM: "xterm-256color", COLORTERM: "truecolor" };
/** Agents' commands are kept from waiting for a person. Here there is one. */
const ALLOW_PROMPTS =
  "unset GIT_EDITOR GIT_TERMINAL_PROMPT; if command -v less >/dev/null; then unset PAGER; fi";
/** It cannot come with the other variables, since a shell that runs a script drops it. */
const PROMPT = "export PS1='$PWD $ '";
const SHELL = 'exec "$(command -v bash || command -v sh)"';

export interface TerminalSpec {
  id: string;
  place: SeatPlace;
  by: Person;
  command?: string;
  size?: TerminalSize;
  reconnectable: boolean;
}

/** A person's shell or command on a worker. It starts with its first viewer, so that none of its output is missed. */
export class Terminal {
  /** Resolves once its changes are saved and its end is logged. */
  closed: Promise<void> | undefined;
  readonly #scrollback = new Scrollback();
  readonly #unattached: NodeJS.Timeout;
  #size: TerminalSize | undefined;
  #viewer: Duplex | undefined;
  #starting: Promise<void> | undefined;
  #environment: Environment | undefined;
  #process: StreamedProcess | undefined;
  #launching: Promise<StreamedProcess> | undefined;
  #early: Buffer[] = [];
  #isUsed: boolean;

  constructor(
    private readonly runtime: Runtime,
    readonly spec: TerminalSpec,
    private readonly hold: Hold,
    /** Absent in a throw-away sandbox. */
    private readonly guest: Guest | undefined,
    private readonly onClosed: () => void,
  ) {
    this.#size = spec.size;
    this.#isUsed = spec.command !== undefined;
    this.#unattached = setTimeout(() => this.close("Nobody connected to it."), FIRST_ATTACH_MS).unref();
    guest?.occupants.add(this);
    const onEnded = (): void => {
      // A sandbox that is starting gives a better reason if it fails.
      if (!this.#starting || this.#environment) void this.close(hold.ended.reason);
    };
    hold.ended.addEventListener("abort", onEnded);
    if (hold.ended.aborted) queueMicrotask(onEnded);
  }

  /** It has one viewer at a time, so that one size and one reader's pace hold. */
  attach(viewer: Duplex): void {
    clearTimeout(this.#unattached);
    this.#dismiss({ exitCode: null, reason: "It was opened in another window.", isStillOpen: true });
    this.#viewer = viewer;
    this.hold.touch();
    viewer.on("drain", () => this.#viewer === viewer && this.#process?.resume());
    viewer.once("close", () => this.#detach(viewer));
    readFrames(viewer, (message) => this.#viewer === viewer && this.#receive(message));
    viewer.write(frame(terminalMessage(TerminalMessage.replay, this.#scrollback.replay())));
    this.#process?.resume();
    // A full-screen program draws itself again when its size changes.
    if (this.#scrollback.isCut && this.#size)
      this.#process?.resize({ ...this.#size, rows: this.#size.rows + 1 });
    this.#starting ??= this.#run();
  }

  /** Shows the progress of a sandbox's set-up. */
  report(text: string): void {
    if (this.#size) this.#show(Buffer.from(text.replace(/\r?\n/g, "\r\n")));
    else this.#send(TerminalMessage.stderr, Buffer.from(text));
  }

  async kill(): Promise<void> {
    await this.#launching?.then((process) => process.kill()).catch(() => {});
  }

  close(reason: string | null, exitCode: number | null = null): Promise<void> {
    this.closed ??= this.#close({ exitCode, reason });
    return this.closed;
  }

  async #run(): Promise<void> {
    const { command = SHELL } = this.spec;
    try {
      const environment = await this.hold.open();
      if (environment.clone.settingUp) await this.#outwaitSetup(environment);
      this.#environment = environment;
      if (this.hold.ended.aborted) void this.close(this.hold.ended.reason);
      if (this.closed) return;
      if (environment.problem) this.report(`${environment.problem}\n`);
      this.#noteActivity();
      const terminal = this.#size;
      this.#launching = environment.sandbox.openStream(
        terminal ? `${ALLOW_PROMPTS}\n${PROMPT}\n${command}` : command,
        {
          terminal,
          env: terminal && FOR_A_PERSON,
          onStderr: (chunk) => (terminal ? this.#show(chunk) : this.#send(TerminalMessage.stderr, chunk)),
        },
      );
      const process = await this.#launching;
      this.#process = process;
      process.on("data", (chunk: Buffer) => this.#show(chunk));
      process.on("drain", () => this.#viewer?.resume());
      if (this.#size && this.#size !== terminal) process.resize(this.#size);
      this.#passOnEarlyInput();
      // Its last output may still wait for a slow viewer.
      if (!process.destroyed)
        await new Promise((resolve) => process.once("end", resolve).once("close", resolve));
      const { exitCode } = await process.finished;
      void this.close(exitCode === null ? "Its program was ended." : null, exitCode);
    } catch (error) {
      void this.close(messageOf(error));
    }
  }

  #receive(message: Buffer): void {
    const [kind, payload] = [message[0], message.subarray(1)];
    const [process, environment] = [this.#process, this.#environment];
    if (this.closed) return;
    if (kind === TerminalMessage.resize) this.#resize(payload);
    else if (!process || this.#early.length > 0 || environment?.clone.settingUp) {
      if (this.#early.push(message) === 1 && process && environment)
        void this.#outwaitSetup(environment).then(() => this.#passOnEarlyInput());
      if (this.#early.reduce((sum, { length }) => sum + length, 0) > EARLY_INPUT_BYTES) this.#viewer?.pause();
    } else if (kind === TerminalMessage.endOfInput) process.end();
    else if (kind === TerminalMessage.data && process.writable) {
      this.#isUsed = true;
      this.#noteActivity();
      if (!process.write(payload)) this.#viewer?.pause();
      this.hold.touch();
    }
  }

  async #outwaitSetup({ clone }: Environment): Promise<void> {
    this.report("\nThe repository's set-up is running. What you type is passed on when it has ended.\n");
    while (clone.settingUp) await clone.settingUp;
  }

  #passOnEarlyInput(): void {
    this.#viewer?.resume();
    for (const message of this.#early.splice(0)) this.#receive(message);
  }

  #resize(json: Buffer): void {
    if (!this.#size) return;
    try {
      this.#size = TerminalSize.parse(JSON.parse(json.toString()));
      this.#process?.resize(this.#size);
    } catch {
      this.#dismiss({
        exitCode: null,
        reason: "A size needs rows and columns, from 1 to 2000.",
        isStillOpen: this.spec.reconnectable,
      });
      if (!this.spec.reconnectable) void this.close("It was sent a wrong size.");
    }
  }

  #noteActivity(): void {
    if (this.#isUsed && this.#environment && !this.closed) this.guest?.noteActivity(this.#environment);
  }

  #show(chunk: Buffer): void {
    this.#send(TerminalMessage.data, chunk);
    if (this.spec.reconnectable) this.#scrollback.add(chunk);
    this.#noteActivity();
  }

  #send(kind: number, chunk: Buffer): void {
    const viewer = this.#viewer;
    if (!viewer) return;
    for (let start = 0; start < chunk.length; start += PIECE_BYTES)
      if (!viewer.write(frame(terminalMessage(kind, chunk.subarray(start, start + PIECE_BYTES)))))
        this.#process?.pause();
    this.hold.touch();
  }

  #detach(viewer: Duplex): void {
    if (this.#viewer !== viewer) return;
    this.#viewer = undefined;
    if (this.spec.reconnectable) this.#process?.resume();
    else void this.close("Its connection closed.");
  }

  #dismiss(ending: TerminalEnding): void {
    const viewer = this.#viewer;
    this.#viewer = undefined;
    viewer?.resume().end(frame(terminalMessage(TerminalMessage.ended, ending)));
    this.#process?.resume();
  }

  async #close(ending: TerminalEnding): Promise<void> {
    clearTimeout(this.#unattached);
    try {
      await this.kill();
      await this.guest?.leave(this);
      await this.#logEnd(ending);
    } catch (err) {
      this.runtime.logger.warn(
        { err, sessionId: this.spec.place.sessionId },
        "A terminal's end was not logged.",
      );
    }
    this.hold.release();
    this.onClosed();
    this.#dismiss(ending);
  }

  async #logEnd({ exitCode, reason }: TerminalEnding): Promise<void> {
    const { runtime } = this;
    const { id, by, place } = this.spec;
    const masker = await maskerFor(runtime, (await repositoryIdOfSession(runtime.db, place.sessionId)) ?? "");
    const event = { id, by, exitCode, reason: reason && masker.mask(reason), agentId: place.agentId };
    await withSession(runtime.db, place.sessionId, (tx) => tx.append({ type: "terminal.closed", ...event }), {
      onlyAgents: [],
    });
  }
}
