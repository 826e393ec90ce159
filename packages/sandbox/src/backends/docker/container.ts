import { type Duplex, PassThrough } from "node:stream";
import type Docker from "dockerode";
import { frameDecoder } from "../../frames.ts";
import type { ShellPipes } from "../../shell/control-shell.ts";
import { statusOf } from "./engine.ts";

const STDERR_CHANNEL = 2 << 24;

export function createContainer(
  docker: Docker,
  body: Docker.ContainerCreateOptions,
): Promise<Docker.Container> {
  // Given plainly, dockerode repeats every field in the URL, variables included.
  return docker.createContainer({ _query: {}, _body: body } as Docker.ContainerCreateOptions);
}

/** Attaches first, so that nothing the container says is missed. If it cannot start, it is removed. */
export async function runAttached(docker: Docker, container: Docker.Container): Promise<ShellPipes> {
  let socket: Duplex | undefined;
  try {
    socket = await attach(docker, container.id);
    const pipes = demultiplex(socket);
    await container.start();
    return {
      ...pipes,
      async stop() {
        pipes.stdin.destroy();
        await removeContainer(container);
      },
    };
  } catch (error) {
    socket?.destroy();
    await removeContainer(container).catch(() => {});
    throw error;
  }
}

export async function removeContainer(container: Docker.Container): Promise<void> {
  try {
    await container.remove({ force: true, v: true });
  } catch (error) {
    // 409: AutoRemove got there first, and is still at it.
    if (statusOf(error) === 409) await container.wait({ condition: "removed" }).catch(() => {});
    else if (statusOf(error) !== 404) throw error;
  }
}

/** dockerode's own `attach` posts its options as a body, which can end up on the shell's stdin. */
function attach(docker: Docker, id: string): Promise<Duplex> {
  const request = {
    path: `/containers/${id}/attach?`,
    method: "POST",
    options: { stream: true, stdin: true, stdout: true, stderr: true },
    file: Buffer.alloc(0),
    isStream: true,
    hijack: true,
    openStdin: true,
    statusCodes: { 200: true, 404: "no such container", 500: "server error" },
  };
  return new Promise((resolve, reject) => {
    docker.modem.dial(request, (error, socket) => (error ? reject(error) : resolve(socket as Duplex)));
  });
}

function demultiplex(socket: Duplex): Omit<ShellPipes, "stop"> {
  const stdout = new PassThrough();
  const stderr = new PassThrough();
  socket.on(
    "data",
    frameDecoder((channel, piece) => (channel === STDERR_CHANNEL ? stderr : stdout).write(piece)),
  );
  socket.on("error", () => {});
  socket.on("end", () => socket.destroy());
  socket.on("close", () => {
    stdout.end();
    stderr.end();
  });
  return { stdin: socket, stdout, stderr };
}
