export const routes = {
  "GET /health": () => ({ status: 200, body: "ok" }),
  "POST /greetings": ({ name }) =>
    typeof name === "string"
      ? { status: 201, body: `Hello, ${name}` }
      : { status: 400, body: "Give a name." },
};
