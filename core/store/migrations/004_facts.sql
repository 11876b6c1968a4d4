-- Derived from `fragments`: digests of each one's words, by which a new statement finds those it may repeat or replace.
CREATE TABLE fact_keys (key INTEGER NOT NULL, fragment INTEGER NOT NULL, PRIMARY KEY (key, fragment)) WITHOUT ROWID;
CREATE INDEX fact_keys_by_fragment ON fact_keys (fragment);

-- Fragments whose keys are yet to be made. The triggers keep both tables in step, whoever writes.
CREATE TABLE fact_queue (fragment INTEGER PRIMARY KEY);

CREATE TRIGGER facts_after_insert AFTER INSERT ON fragments BEGIN
    INSERT OR IGNORE INTO fact_queue VALUES (new.seq);
END;

CREATE TRIGGER facts_after_update AFTER UPDATE OF content, scope, state, role, speaker ON fragments BEGIN
    DELETE FROM fact_keys WHERE fragment = old.seq;
    INSERT OR IGNORE INTO fact_queue VALUES (new.seq);
END;

CREATE TRIGGER facts_after_delete AFTER DELETE ON fragments BEGIN
    DELETE FROM fact_keys WHERE fragment = old.seq;
    DELETE FROM fact_queue WHERE fragment = old.seq;
END;
