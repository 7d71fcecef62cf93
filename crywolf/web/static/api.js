// Talking to the server.

export async function request(method, path, body) {
  const json = body && { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(`/api/${path}`, { method, ...json }).catch(() => {
    throw new Error("The server does not answer. Is crywolf serve still running?");
  });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({}));
  const message = problem.detail ?? "The server failed; its terminal says why.";
  throw Object.assign(new Error(message), { status: response.status });
}
