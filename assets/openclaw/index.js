// Relays OpenClaw's hooks and tool calls to memtray. When memtray is down or slow, a reply goes ahead without it.
import fs from "node:fs";

import { Guard, OWNER } from "./guard.js";
import { relayLoopRules } from "./loops.js";
import { Refusal, call } from "./relay.js";

const HOOK_TIMEOUT_MS = 2000;
const SAVE_TIMEOUT_MS = 10_000;
const TOOL_TIMEOUT_MS = 60_000;
const CHARACTERS_FROM_EACH_END = 8000;
const RECENT_MESSAGES = 20;

const readLink = () => JSON.parse(fs.readFileSync(new URL("./link.json", import.meta.url), "utf8"));

export default {
  id: "memtray",
  register(api) {
    const link = readLink();
    const guard = new Guard(readLink, () => api.runtime?.config?.current?.() ?? api.config);
    const hookTimeout = api.pluginConfig?.timeoutMs ?? HOOK_TIMEOUT_MS;
    const ask = (operation, args, { agentIn, timeoutMs = hookTimeout } = {}) =>
      call(link, operation, args, { agentIn, timeoutMs }).catch((error) => {
        api.logger[error instanceof Refusal ? "warn" : "debug"]?.(`memtray: ${operation}: ${error.message}`);
      });

    guardPrivacy(api, guard);
    relayMemory(api, guard, ask, hookTimeout);
    relayLoopRules(api, guard, ask);
    relaySends(api, guard, ask);
    for (const tool of link.tools) api.registerTool((ctx) => boundTool(link, guard, tool, ctx), { name: tool.name });
  },
};

const turnOfToolCall = ({ sessionKey, channelId, requester = {} }) => ({
  sessionKey,
  channel: requester.channel,
  senderId: requester.senderId,
  chatId: channelId,
  markedOwner: requester.senderIsOwner,
});

function guardPrivacy(api, guard) {
  const withhold = ({ context, sessionKey }) => {
    const files = context.bootstrapFiles;
    // The host ignores a failure here, which must then leave nothing rather than everything.
    context.bootstrapFiles = [];
    context.bootstrapFiles = guard.bootstrapFiles(context.sessionKey ?? sessionKey, files);
  };
  api.registerHook("agent:bootstrap", withhold, { name: "memtray-privacy" });
  api.on("before_tool_call", ({ toolName, params }, ctx) => {
    if (!guard.forbids(turnOfToolCall(ctx), toolName, params)) return undefined;
    return { block: true, blockReason: "That is private to the owner. Use memtray_search for this chat's own memory." };
  });
  const noteArrival = (event, ctx) => guard.noteArrival({ ...event, channel: ctx.channelId });
  api.on("before_dispatch", noteArrival, { priority: 100 });
  api.on("subagent_spawned", (event, ctx) => guard.noteSpawn(event.childSessionKey, ctx.requesterSessionKey));
  api.on("subagent_ended", (event) => guard.forgetSpawn(event.targetSessionKey));
}

/** A question may come before a long paste, or after it. */
function ends(text, kept = CHARACTERS_FROM_EACH_END) {
  return text.length <= 2 * kept ? text : `${text.slice(0, kept)}\n${text.slice(-kept)}`;
}

function relayMemory(api, guard, ask, hookTimeout) {
  api.on("before_prompt_build", async (event, ctx) => {
    const byPerson = ctx.trigger === "user" && (ctx.inputProvenance?.kind ?? "external_user") === "external_user";
    const scope = byPerson && guard.scopeOf(ctx);
    if (!scope) return undefined;
    await ask("openclaw_hook", { hook: "before_prompt_build" }, { timeoutMs: Math.ceil(hookTimeout / 2) });
    const prompt = ends(event.currentUserMessage ?? event.prompt);
    const [found, block] = await Promise.all([
      ask("context", { prompt, thread: ctx.sessionId, recent: true }, { agentIn: scope }),
      scope === OWNER && ask("openclaw_block", {}),
    ]);
    const added = { prependContext: found?.text || undefined, appendSystemContext: block?.text || undefined };
    return Object.values(added).some(Boolean) ? added : undefined;
  });
  api.on("agent_end", async (_event, ctx) => {
    if (ctx.trigger === "user") await ask("openclaw_hook", { hook: "agent_end" });
  });
  for (const hook of ["before_compaction", "before_reset", "session_end"]) {
    api.on(hook, async (event, ctx) => {
      // A session goes on where it was after the gateway restarts.
      if (["shutdown", "restart"].includes(event.reason)) return;
      await ask("openclaw_hook", { hook, ending: ctx.sessionId }, { timeoutMs: Math.max(SAVE_TIMEOUT_MS, hookTimeout) });
    });
  }
}

/** What the model sends with its own tool obeys the duplicate rule, and says so if it is sent for someone else. */
function relaySends(api, guard, ask) {
  async function requesterName(scope, { sessionId, requester }) {
    await ask("openclaw_hook", { hook: "before_tool_call" });
    const found = await ask("messages", { scope, thread: sessionId, limit: RECENT_MESSAGES });
    const request = found?.messages.findLast((message) => message.role === "user");
    return request?.speaker ?? requester?.senderId ?? (request && OWNER);
  }

  api.on("before_tool_call", async ({ toolName, params }, ctx) => {
    if (toolName !== "message" || params.action !== "send" || typeof params.message !== "string") return undefined;
    const turn = turnOfToolCall(ctx);
    const [here, channel] = [guard.scopeOf(turn), params.channel ?? turn.channel];
    const target = String(params.target ?? params.to ?? "").replace(/^(?:\w+:)??(?:user|group|channel):/, "");
    const scope = target ? channel && guard.scopeOf({ channel, sessionKey: `direct:${target}` }) : here;
    if (!scope) return undefined;
    const forAnother = here && scope !== here;
    const message = { scope, text: params.message, on_behalf_of: forAnother ? await requesterName(here, ctx) : undefined };
    const verdict = await ask("chat_outgoing", message);
    if (verdict?.action === "skip") return { block: true, blockReason: verdict.reason };
    return verdict && forAnother ? { params: { ...params, message: verdict.text } } : undefined;
  });
}

/** The scope comes from the host's metadata; memtray ignores any that the model names. */
function boundTool(link, guard, { name, operation, description, parameters, inChats }, ctx) {
  const scope = guard.scopeOf({
    sessionKey: ctx.sessionKey,
    channel: ctx.messageChannel,
    senderId: ctx.requesterSenderId,
    chatId: ctx.nativeChannelId,
    markedOwner: ctx.senderIsOwner,
  });
  if (!scope || (scope !== OWNER && !inChats)) return null;
  async function execute(_id, args) {
    try {
      const result = await call(link, operation, args ?? {}, { agentIn: scope, timeoutMs: TOOL_TIMEOUT_MS });
      return { content: [{ type: "text", text: JSON.stringify(result) }], details: {} };
    } catch (error) {
      throw error instanceof Refusal ? error : new Error("memtray is not running, or did not answer. Go on without it.");
    }
  }
  return { name, label: name, description, parameters, execute };
}
