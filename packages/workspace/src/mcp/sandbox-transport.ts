import {
  type JSONRPCMessage,
  ReadBuffer,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import type { PipedProcess } from "@rbs/sandbox";

/** MCP over the pipes of a program in a sandbox. The SDK's own stdio transport would start it on the worker. */
export class SandboxTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The SDK tells stdio from HTTP by these two, and only on stdio takes silence for an older server. */
  readonly pid = null;
  readonly stderr = null;
  /** Why the program is gone, once it is. */
  ending: string | undefined;
  private process: PipedProcess | undefined;
  private readonly buffer = new ReadBuffer();

  constructor(private readonly open: () => Promise<PipedProcess>) {}

  async start(): Promise<void> {
    this.process = await this.open();
    this.process.onData((chunk) => this.receive(chunk));
    const end = (ending: string): void => {
      this.ending ??= ending;
      this.onclose?.();
    };
    void this.process.finished.then(
      ({ exitCode, stderr }) =>
        end(`it ended with exit code ${exitCode}. ${stderr.trim().slice(-1000)}`.trim()),
      () => end("its sandbox is gone"),
    );
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (!this.process || this.ending) throw new Error(this.ending ?? "it has not started");
    await this.process.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    // It fails only where the sandbox, and so the program, is gone already.
    await this.process?.kill().catch(() => {});
  }

  private receive(chunk: Buffer): void {
    try {
      this.buffer.append(chunk);
    } catch {
      this.ending ??= "it sent a message of over 10 MiB";
      void this.close();
      return;
    }
    for (;;) {
      try {
        const message = this.buffer.readMessage();
        if (message === null) return;
        this.onmessage?.(message);
      } catch (error) {
        // A line that is no message, such as a log line, is passed over.
        this.onerror?.(error as Error);
      }
    }
  }
}
