// Calls to the running memtray.
import fs from "node:fs/promises";
import http from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";

export class Refusal extends Error {}

/** Run an operation; with `agentIn`, as an agent that is bound to that scope. */
export async function call(link, operation, args, { agentIn, timeoutMs }) {
  const { port, token, pid } = JSON.parse(await fs.readFile(path.join(link.home, "app.json"), "utf8"));
  // Throws if memtray was killed, when another program may have its port.
  process.kill(pid, 0);
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  if (agentIn) headers[link.agentHeader] = encodeURIComponent(agentIn);
  // Not `fetch`, which the host may send through a proxy.
  const options = { host: "127.0.0.1", port, method: "POST", path: `/api/${operation}`, headers, agent: new http.Agent() };
  const response = await new Promise((resolve, reject) => {
    const request = http.request({ ...options, signal: AbortSignal.timeout(timeoutMs) }, resolve);
    request.on("error", reject).end(JSON.stringify(args));
  });
  const answer = await json(response);
  if (response.statusCode !== 200) throw new Refusal(`${answer.error} ${answer.hint}`);
  return answer;
}
