CREATE TABLE fragments (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    scope TEXT NOT NULL,
    content TEXT NOT NULL,
    category TEXT NOT NULL,
    layer TEXT NOT NULL,
    weight REAL NOT NULL,
    importance REAL NOT NULL,
    source TEXT NOT NULL,
    associations TEXT NOT NULL,
    role TEXT NOT NULL,
    speaker TEXT,
    project TEXT,
    message TEXT,
    imported INTEGER NOT NULL,
    shared INTEGER NOT NULL,
    state TEXT NOT NULL,
    superseded_by TEXT,
    time REAL NOT NULL,
    created REAL NOT NULL,
    last_used REAL,
    uses INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    extra TEXT NOT NULL
);
CREATE INDEX fragments_by_scope ON fragments (scope, state, time);
CREATE INDEX fragments_by_message ON fragments (message);
