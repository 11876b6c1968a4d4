-- The line that memtray wrote in a chat's file for each fragment.
CREATE TABLE chat_lines (
    fragment TEXT PRIMARY KEY,
    scope TEXT NOT NULL,
    file TEXT NOT NULL,
    line TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX chat_lines_by_line ON chat_lines (scope, file, line);

-- The messages that the loop rules saw lately, and what they answered. See core/chats/turns.py.
CREATE TABLE chat_turns (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    scope TEXT NOT NULL,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    sender TEXT NOT NULL,
    sender_name TEXT NOT NULL,
    message_id TEXT,
    answers INTEGER,
    asks TEXT NOT NULL,
    responder TEXT NOT NULL,
    sketch TEXT NOT NULL,
    excerpt TEXT NOT NULL,
    action TEXT NOT NULL,
    why TEXT NOT NULL,
    other TEXT NOT NULL
);
CREATE INDEX chat_turns_by_scope ON chat_turns (scope, seq);
CREATE INDEX chat_turns_lately ON chat_turns (scope, time);
CREATE INDEX chat_turns_by_message ON chat_turns (scope, message_id, seq);
CREATE INDEX chat_turns_by_answer ON chat_turns (answers, scope, seq);
CREATE INDEX chat_turns_by_age ON chat_turns (time);
