-- The connected hosts. `details` is what a connector needs in order to undo its work.
CREATE TABLE hosts (
    name TEXT PRIMARY KEY,
    folder TEXT NOT NULL,
    read_only INTEGER NOT NULL,
    connected REAL NOT NULL,
    since REAL NOT NULL,
    owner_ids TEXT NOT NULL,
    details TEXT NOT NULL,
    caught_up INTEGER NOT NULL DEFAULT 0,
    last_read REAL,
    last_message REAL,
    kept INTEGER NOT NULL DEFAULT 0,
    skipped INTEGER NOT NULL DEFAULT 0,
    broken INTEGER NOT NULL DEFAULT 0,
    last_hook REAL,
    last_hook_name TEXT
) WITHOUT ROWID;

-- How far each transcript has been read. `part` tells apart the conversations in one database.
CREATE TABLE transcripts (
    host TEXT NOT NULL,
    path TEXT NOT NULL,
    part TEXT NOT NULL,
    stem TEXT NOT NULL,
    cursor TEXT NOT NULL,
    problem TEXT,
    PRIMARY KEY (host, path, part)
) WITHOUT ROWID;
CREATE INDEX transcripts_by_stem ON transcripts (host, stem);
CREATE INDEX transcripts_unreadable ON transcripts (host) WHERE problem IS NOT NULL;
