-- Every entry that hot memory has held. The files are what people read and edit; this says what memtray meant them to hold.
CREATE TABLE hot_entries (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    day TEXT NOT NULL,
    text TEXT NOT NULL,
    importance REAL NOT NULL,
    fragment TEXT,
    from_note INTEGER NOT NULL,
    held TEXT,
    place TEXT NOT NULL,
    -- The revision of the block in which the entry came to its place.
    moved INTEGER NOT NULL,
    -- Its line is in an archive file.
    filed INTEGER NOT NULL,
    -- Its fragment has changed since.
    stale INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX hot_entries_by_revision ON hot_entries (moved);
CREATE INDEX hot_entries_by_day ON hot_entries (day);
CREATE INDEX hot_entries_by_fragment ON hot_entries (fragment) WHERE fragment IS NOT NULL;
CREATE INDEX hot_entries_in_block ON hot_entries (place) WHERE place = 'block';
CREATE INDEX hot_entries_misfiled ON hot_entries (filed) WHERE filed != (place = 'archive');
CREATE INDEX hot_entries_stale ON hot_entries (stale) WHERE stale = 1;

CREATE TRIGGER hot_entries_follow AFTER UPDATE OF content, state, scope ON fragments
WHEN old.content != new.content OR old.state != new.state OR old.scope != new.scope BEGIN
    UPDATE hot_entries SET stale = 1 WHERE fragment = new.id;
END;

-- The state of each day's notes when they were last taken in.
CREATE TABLE hot_days (day TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;

-- The workspace's files that memtray has changed since it last committed them. A new change takes a new `seq`.
CREATE TABLE uncommitted (seq INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL);
CREATE INDEX uncommitted_by_path ON uncommitted (path);

CREATE TRIGGER uncommitted_once BEFORE INSERT ON uncommitted BEGIN
    DELETE FROM uncommitted WHERE path = new.path;
END;
CREATE TRIGGER note_written AFTER INSERT ON note_lines BEGIN
    INSERT INTO uncommitted (path) VALUES ('memory/' || new.day || '.md');
END;
CREATE TRIGGER note_erased AFTER DELETE ON note_lines BEGIN
    INSERT INTO uncommitted (path) VALUES ('memory/' || old.day || '.md');
END;
