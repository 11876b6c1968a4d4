-- Times are seconds since the epoch.
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
-- Lets a derived index tell that it was built from another database.
INSERT INTO state VALUES ('store_id', '"' || lower(hex(randomblob(16))) || '"');

CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    time REAL NOT NULL,
    scope TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX events_by_kind ON events (kind, seq);

CREATE TABLE messages (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    scope TEXT NOT NULL,
    thread TEXT NOT NULL,
    message_id TEXT,
    role TEXT NOT NULL,
    speaker TEXT,
    time REAL NOT NULL,
    text TEXT NOT NULL,
    source TEXT NOT NULL,
    project TEXT
);
CREATE INDEX messages_by_thread ON messages (scope, thread, seq);
CREATE INDEX messages_by_time ON messages (scope, time);

-- One row for each scope in a thread, as several people's DMs may share one.
CREATE TABLE threads (
    scope TEXT NOT NULL,
    thread TEXT NOT NULL,
    source TEXT NOT NULL,
    active REAL NOT NULL,
    unsaved INTEGER NOT NULL DEFAULT 0,
    saved_seq INTEGER NOT NULL DEFAULT 0,
    waiting_since REAL,
    last_save REAL,
    tokens INTEGER,
    window INTEGER,
    token_trigger_armed INTEGER NOT NULL DEFAULT 1,
    requested TEXT,
    notified TEXT,
    -- The host's context no longer holds the messages up to this one.
    dropped_seq INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (scope, thread)
) WITHOUT ROWID;
CREATE INDEX threads_by_activity ON threads (active);
CREATE INDEX threads_by_name ON threads (thread);
CREATE INDEX threads_waiting ON threads (waiting_since) WHERE unsaved > 0;

-- Nothing said in a scope ('*' is all) from `start` until `stop` is stored: a pause, an excluded or an erased chat.
CREATE TABLE gaps (scope TEXT NOT NULL, start REAL NOT NULL, stop REAL);
CREATE INDEX gaps_by_scope ON gaps (scope);

-- Message ids and digests of text that must not come back, if said before `until`.
CREATE TABLE forgotten (key TEXT PRIMARY KEY, until REAL NOT NULL) WITHOUT ROWID;

-- What memtray added to the daily notes, so that it can put it back when a host overwrites one.
CREATE TABLE note_lines (
    seq INTEGER PRIMARY KEY,
    day TEXT NOT NULL,
    fragment TEXT NOT NULL,
    line TEXT NOT NULL,
    UNIQUE (day, line)
);
CREATE INDEX note_lines_by_fragment ON note_lines (fragment);
