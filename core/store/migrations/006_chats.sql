-- The line that memtray wrote in a chat's file for each fragment.
CREATE TABLE chat_lines (
    fragment TEXT PRIMARY KEY,
    scope TEXT NOT NULL,
    file TEXT NOT NULL,
    line TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX chat_lines_by_line ON chat_lines (scope, file, line);

-- What the loop rules saw lately and what they answered. `kind` is person, assistant, self (an echo) or sent.
-- `sketch` tells nearly equal texts apart without holding them.
CREATE TABLE chat_turns (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    scope TEXT NOT NULL,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    sender TEXT,
    message_id TEXT,
    reply_to TEXT,
    asks INTEGER NOT NULL,
    sketch TEXT NOT NULL,
    action TEXT NOT NULL,
    why TEXT NOT NULL
);
CREATE INDEX chat_turns_by_scope ON chat_turns (scope, seq);
CREATE INDEX chat_turns_by_message ON chat_turns (scope, message_id);
CREATE INDEX chat_turns_by_time ON chat_turns (time);
