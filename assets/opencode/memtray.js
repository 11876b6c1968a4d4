// memtray's plugin for OpenCode, written by `memtray connect opencode`. It relays events to `memtray hook`.
import { execFile } from "node:child_process";

const COMMANDS = /* commands */ {};
const TIMEOUT_MS = 5000;

/** Resolves to the text to add, which is empty if memtray fails or is slow. */
function callHook(event) {
  const [program, ...args] = COMMANDS.hook;
  return new Promise((resolve) => {
    const child = execFile(program, args, { timeout: TIMEOUT_MS, windowsHide: true }, (_error, output) => resolve(output));
    child.stdin.on("error", () => {}).end(JSON.stringify(event));
  })
    .then((output) => JSON.parse(output).hookSpecificOutput.additionalContext)
    .catch(() => "");
}

export const Memtray = async ({ client, directory }) => {
  const [fresh, windows] = [new Set(), new Map()];

  async function hook(name, id, fields = {}) {
    const session = await client.session.get({ path: { id } }).catch(() => undefined);
    // A sub-agent's session has a parent.
    if (!session?.data || session.data.parentID) return "";
    return callHook({ hook_event_name: name, session_id: id, cwd: directory, context_limit: windows.get(id), ...fields });
  }

  return {
    async config(config) {
      config.mcp ??= {};
      config.mcp.memtray ??= { type: "local", command: COMMANDS.mcp };
    },
    async event({ event: { type, properties } }) {
      if (type === "session.created") fresh.add(properties.info.id);
      if (type === "session.compacted") fresh.add(properties.sessionID);
      if (type === "session.idle") await hook("Stop", properties.sessionID);
    },
    async "chat.params"({ sessionID, agent, model }) {
      if (agent !== "title") windows.set(sessionID, model?.limit?.context);
    },
    async "chat.message"({ sessionID }, { message, parts }) {
      const prompt = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n");
      if (!prompt) return;
      if (fresh.delete(sessionID)) await hook("SessionStart", sessionID);
      const text = await hook("UserPromptSubmit", sessionID, { prompt });
      // Parts are ordered by id. A synthetic one is sent to the model, but neither shown nor read back by memtray.
      const id = `${parts.at(-1).id}m`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    async "experimental.session.compacting"({ sessionID }) {
      await hook("PreCompact", sessionID);
    },
  };
};
