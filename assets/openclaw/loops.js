// Asks memtray's loop rules about each message that arrives or leaves.
import { setTimeout as sleep } from "node:timers/promises";

import { shared } from "./shared.js";

const RUNS_KEPT = 200;
// The host posts a notice if a turn ends with no reply, so a turn that gives way ends with this, which is never sent.
const GAVE_WAY = "(memtray: another assistant has answered)";

function keepNewest(list, item) {
  list.push(item);
  list.splice(0, list.length - RUNS_KEPT);
}

/** A message is silenced before it is dispatched, and a reply with all that its run sends: other ways post an error. */
export function relayLoopRules(api, guard, ask) {
  const [waiting, silenced] = [shared("waiting", []), shared("silenced", [])];
  const scopeOf = ({ sessionKey, channelId, senderId }) =>
    channelId && channelId !== "webchat" && guard.scopeOf({ sessionKey, channel: channelId, senderId });

  // Only this hook is told whether the channel took a message for a mention: WhatsApp's holds an opaque id.
  api.on("reply_dispatch", async ({ ctx: inbound, isTailDispatch }, { recordProcessed, markIdle }) => {
    const channelId = (inbound.OriginatingChannel ?? inbound.Surface ?? inbound.Provider)?.toLowerCase();
    const [sessionKey, text] = [inbound.SessionKey, inbound.BodyForCommands || inbound.RawBody || inbound.Body];
    const scope = !isTailDispatch && scopeOf({ sessionKey, channelId, senderId: inbound.SenderId });
    if (!scope || !text || text.startsWith("/")) return undefined;
    const message = {
      scope,
      text,
      message_id: inbound.MessageSidFull ?? inbound.MessageSid,
      sender: inbound.SenderId,
      sender_name: inbound.SenderName,
      from_self: inbound.SenderIsSelf === true,
      // The channel drops the assistant's own echoes, so what comes from its account was typed there.
      from_owner: inbound.SenderIsSelf === true || guard.isOwner(channelId, inbound.SenderId),
      mentioned: inbound.WasMentioned === true,
      reply_to: inbound.ReplyToId,
    };
    const verdict = await ask("chat_incoming", message);
    if (verdict?.action === "wait") keepNewest(waiting, { sessionKey, message });
    if (verdict?.action !== "skip") return undefined;
    // The host keeps no transcript of a message that is handled here.
    const said = { text, thread: sessionKey, id: message.message_id, speaker: verdict.speaker };
    if (verdict.rule !== "echo") await ask("record", { scope, messages: [said] });
    recordProcessed?.("completed", { reason: "memtray_loop_rule" });
    markIdle?.("message_completed");
    return { handled: true, queuedFinal: false, counts: { tool: 0, block: 0, final: 0 } };
  });

  // A channel holds back a chat's next messages until a run has begun, so an earlier wait would hide the other's answer.
  api.on("before_agent_reply", async ({ cleanedBody }, { sessionKey }) => {
    const index = waiting.findIndex((each) => each.sessionKey === sessionKey && cleanedBody.includes(each.message.text));
    if (index < 0) return undefined;
    const [{ message }] = waiting.splice(index, 1);
    let verdict;
    while ((verdict = await ask("chat_incoming", message))?.action === "wait") await sleep(1000);
    if (verdict?.action !== "skip") return undefined;
    return { handled: true, reply: { text: GAVE_WAY } };
  });

  api.on("reply_payload_sending", async ({ payload, kind, runId }, ctx) => {
    // A turn that never reached the model has no run.
    const turn = runId ?? (ctx.messageId && `${ctx.sessionKey} ${ctx.messageId}`);
    if (payload.text?.includes(GAVE_WAY)) {
      keepNewest(silenced, turn);
      return { cancel: true };
    }
    if (turn && silenced.includes(turn)) return { cancel: true };
    const scope = runId && kind === "final" && scopeOf(ctx);
    if (!scope || !payload.text || payload.mediaUrl || payload.mediaUrls?.length) return undefined;
    const verdict = await ask("chat_outgoing", { scope, text: payload.text, reply_to: ctx.messageId });
    if (verdict?.action !== "skip") return undefined;
    keepNewest(silenced, runId);
    return { cancel: true };
  });
}
