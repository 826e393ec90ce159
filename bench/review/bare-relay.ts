// The least that any server could do: emit each notification to every client.
import { createServer } from "node:http";
import pg from "pg";
import { Server } from "socket.io";

const http = createServer();
const io = new Server(http, { serveClient: false });
const listener = new pg.Client({ connectionString: process.argv[2] });
await listener.connect();
listener.on("notification", ({ payload }) => io.emit("events", { events: [JSON.parse(payload ?? "{}")] }));
await listener.query("LISTEN bare");
http.listen(0, "127.0.0.1", () => process.send?.(http.address()));
process.on("disconnect", () => process.exit());
