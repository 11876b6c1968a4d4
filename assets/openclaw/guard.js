// Who will see a turn, and what it must not reach. Nothing here needs memtray to be running.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { shared } from "./shared.js";

export const OWNER = "owner";

const CHAT_KEY = /^(?:([^:]+):(?:[^:]+:)??)??(group|channel|direct|dm):(.+?)(?::(?:thread|topic|sender):.*)?$/;
const MAIN_KEY = /^(?:main|global)(?::|$)/;
// Sessions that only the gateway's operator can start. Any other kind is nobody's.
const OPERATOR_KEY = /^(?:[^:]+$|(?:main|dashboard|explicit|webchat|cron|openai|openresponses)\b)/;
// The host's tools that read its memory files or other conversations.
const RECALLING_TOOL = /^(?:memory_(?!fragment_)|wiki_|sessions_(?:history|search|list|send)$|conversations_|transcripts$)/;
const PRIVATE_FILE = /^(?:memory\.md$|dreams\.md$|memory(?:[\\/]|$))/i;

/** A number or a WhatsApp address as `+digits`; any other id in lower case. */
function spelled(id, channel) {
  const lower = String(id).trim().toLowerCase();
  const bare = channel && lower.startsWith(`${channel}:`) ? lower.slice(channel.length + 1) : lower;
  const address = /^\+?(\d+)(?::\d+)?@(?:s\.whatsapp\.net|c\.us|hosted)$/.exec(bare);
  if (address) return `+${address[1]}`;
  const isNumber = /^\+?[\d ().-]+$/.test(bare) && (bare.startsWith("+") || channel === "whatsapp");
  return isNumber ? `+${bare.replace(/\D/g, "")}` : bare;
}

const expanded = (file) => file.replace(/^~(?=$|[\\/])/, () => os.homedir());

/** A path as written, and where its symlinks lead. */
const spellings = (file) => (fs.existsSync(file) ? [file, fs.realpathSync.native(file)] : [file]);

export class Guard {
  #spawned = shared("spawned", new Map());
  #visited = shared("visited", new Set());

  /** `link` returns what `memtray connect` wrote; `config`, the host's settings as they are now. */
  constructor(link, config) {
    this.link = link;
    this.config = config;
  }

  isOwner(channel, id) {
    const written = [...this.link().ownerIds, ...(this.config().commands?.ownerAllowFrom ?? [])];
    return written.some((entry) => {
      const [, own, bare] = /^(?:([a-z][^:]*):(?:user:)?)?(.*)$/is.exec(String(entry).trim());
      const on = own?.toLowerCase().replace(/^tg$/, "telegram") ?? channel;
      return id && (!channel || on === channel) && spelled(bare, on) === spelled(id, on);
    });
  }

  /** The scope of those who will see a turn; undefined if it cannot be told. */
  scopeOf({ sessionKey = "", channel, senderId, chatId, markedOwner }) {
    const key = sessionKey.toLowerCase().replace(/^agent:[^:]+:/, "");
    const [, keyChannel, kind, peer] = CHAT_KEY.exec(key) ?? [];
    const on = keyChannel ?? channel?.toLowerCase();
    const chat = (id) => on && `${on}:${spelled(id, on)}`;
    if (kind === "group" || kind === "channel") return on && `${on}:${peer}`;
    if (peer) {
      const vouched = markedOwner && senderId && spelled(senderId, on) === spelled(peer, on);
      return vouched || this.isOwner(on, peer) ? OWNER : chat(peer);
    }
    if (this.#spawned.has(sessionKey)) return this.#spawned.get(sessionKey);
    if (senderId && on && on !== "webchat") {
      if (this.#isShared("groupScope") && spelled(chatId ?? "", on) !== spelled(senderId, on)) return undefined;
      return markedOwner || this.isOwner(on, senderId) ? OWNER : chat(senderId);
    }
    if (senderId && markedOwner === false) return undefined;
    const isShared = MAIN_KEY.test(key) && (this.#isShared("dmScope") || this.#isShared("groupScope"));
    if (isShared || this.#visited.has(sessionKey)) return markedOwner ? OWNER : undefined;
    return OPERATOR_KEY.test(key) ? OWNER : undefined;
  }

  /** Until it restarts, a channel may route by the old settings, and bring someone else into the owner's session. */
  noteArrival({ sessionKey, channel, senderId, isGroup }) {
    const isForeign = isGroup || this.scopeOf({ sessionKey, channel, senderId }) !== OWNER;
    if (isForeign && this.scopeOf({ sessionKey }) === OWNER) this.#visited.add(sessionKey);
  }

  /** A sub-agent reports to whoever started it. */
  noteSpawn(child, parent) {
    this.#spawned.set(child, this.scopeOf({ sessionKey: parent }));
  }

  forgetSpawn(child) {
    this.#spawned.delete(child);
  }

  /** The files that a session's prompt may hold. All of MEMORY.md goes, as the host copies daily notes into it. */
  bootstrapFiles(sessionKey, files) {
    if (this.scopeOf({ sessionKey }) === OWNER) return files;
    return files.filter((file) => !PRIVATE_FILE.test(file.name) && !this.#isPrivate(file.path));
  }

  /** Whether a tool call would show the owner's memory to someone else. */
  forbids(turn, toolName, params) {
    // The host's hidden turn before a compaction edits today's note, and answers nobody.
    if (this.scopeOf(turn) === OWNER || /^agent:[^:]+:internal-session-effects:/.test(turn.sessionKey)) return false;
    if (toolName === "tool_call") return this.forbids(turn, String(params?.id).split(":").at(-1), params?.args);
    // The MCP server, if it was added too, serves the owner's scope to every session.
    if (RECALLING_TOOL.test(toolName) || /^(?:mcp__)?memtray__/.test(toolName)) return true;
    return toolName === "read" && this.#isPrivate(params?.path ?? params?.file_path);
  }

  /** A relative path is tried from every workspace, as a tool call does not say which is its own. */
  #isPrivate(file) {
    const workspaces = this.#workspaces().flatMap(spellings);
    const written = expanded(String(file ?? "").trim().replace(/^@/, ""));
    const meant = written.startsWith("file://") ? fileURLToPath(written) : written;
    const isMemory = (target) => workspaces.some((workspace) => PRIVATE_FILE.test(path.relative(workspace, target)));
    const isMemtrays = (target) => spellings(this.link().home).some((home) => target.startsWith(home + path.sep));
    const targets = workspaces.flatMap((workspace) => spellings(path.resolve(workspace, meant)));
    return targets.some((target) => isMemory(target) || isMemtrays(target));
  }

  /** Wherever an agent may have its workspace: where the settings say, and where the host would put it. */
  #workspaces() {
    const { workspace, stateFolder } = this.link();
    const { defaults = {}, entries = {}, list = [] } = this.config().agents ?? {};
    const agents = [...Object.entries(entries).map(([id, entry]) => ({ ...entry, id })), ...list];
    const root = defaults.workspace ?? workspace;
    const own = ({ id, workspace }) => [workspace, `${root}/${id}`, `${stateFolder}/workspace-${id}`];
    const folders = [workspace, root, ...agents.flatMap(own)].filter(Boolean);
    return folders.map((folder) => path.resolve(expanded(folder.trim())));
  }

  /** Whether other people's DMs, or groups, are routed to the main session. */
  #isShared(setting) {
    const { session = {}, bindings = [] } = this.config();
    const usual = session[setting] ?? (setting === "dmScope" ? "main" : "per-group");
    const sharing = ({ session, match }) => session?.[setting] === "main" && !this.isOwner(match?.channel, match?.peer?.id);
    return usual === "main" || session.scope === "global" || bindings.some(sharing);
  }
}
