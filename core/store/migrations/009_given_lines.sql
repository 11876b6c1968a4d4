-- The sentences of memory that each thread holds in its context, as digests. core/recall/given.py owns this.
CREATE TABLE given_lines (
    scope TEXT NOT NULL,
    thread TEXT NOT NULL,
    digest INTEGER NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (thread, scope, digest)
) WITHOUT ROWID;
CREATE INDEX given_lines_by_time ON given_lines (time);
CREATE TRIGGER given_lines_dropped AFTER UPDATE OF dropped_seq ON threads BEGIN
    DELETE FROM given_lines WHERE thread = new.thread;
END;
