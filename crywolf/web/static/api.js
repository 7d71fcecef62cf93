// Talking to the server.

const SILENCE = 40_000; // milliseconds; the server sends something every 15 seconds
const RETRY = 1000;

async function send(method, path, { body, token, signal }) {
  const headers = { ...(body && { "Content-Type": "application/json" }), ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`/api/${path}`, { method, headers, signal, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Is crywolf serve still running?");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const message = problem.detail ?? "The server failed; its terminal says why.";
  throw Object.assign(new Error(message), { status: response.status });
}

export const request = async (method, path, body, token) => (await send(method, path, { body, token })).json();

/** The messages of one connection. EventSource would need the token in the address. */
async function* messages(path, token) {
  const stop = new AbortController();
  const response = await send("GET", path, { token, signal: stop.signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const watchdog = setTimeout(() => stop.abort(), SILENCE);
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    clearTimeout(watchdog);
    if (done) return;
    const events = (rest + value).split("\n\n");
    rest = events.pop();
    yield* events.filter((event) => event.startsWith("data:")).map((event) => JSON.parse(event.slice(5)));
  }
}

/** Follow a stream for ever, through lost connections. It throws when the server refuses. */
export async function follow(path, token, onMessage, onLost) {
  for (;;) {
    const stream = messages(path(), token);
    const next = () =>
      stream.next().catch((error) => {
        if (error.status < 500) throw error;
        return { done: true };
      });
    for (let got = await next(); !got.done; got = await next()) onMessage(got.value);
    onLost();
    await new Promise((resolve) => setTimeout(resolve, RETRY));
  }
}
