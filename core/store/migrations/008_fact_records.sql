-- One record for each fact. `convert_format_7` fills these tables from the earlier ones, and then drops those.
INSERT INTO state VALUES ('device', '"' || lower(hex(randomblob(8))) || '"');
DROP TRIGGER recall_message_changed;
DROP TRIGGER recall_message_deleted;
DROP VIEW recall_changed;

CREATE TABLE changes (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    item TEXT NOT NULL,
    why TEXT NOT NULL,
    device TEXT NOT NULL,
    time REAL NOT NULL
);

-- core/facts/records.py explains the columns. `state` and `wording` are derived from the others.
CREATE TABLE facts (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    scope TEXT NOT NULL,
    content TEXT NOT NULL,
    category TEXT NOT NULL DEFAULT 'general',
    associations TEXT NOT NULL DEFAULT '[]',
    origin TEXT NOT NULL,
    source TEXT NOT NULL DEFAULT 'explicit',
    role TEXT NOT NULL DEFAULT 'user',
    speaker TEXT,
    message TEXT,
    imported INTEGER NOT NULL DEFAULT 0,
    time REAL NOT NULL,
    asserted REAL NOT NULL,
    created REAL NOT NULL,
    project TEXT,
    applies TEXT NOT NULL DEFAULT 'life',
    shared INTEGER NOT NULL DEFAULT 0,
    confidence REAL,
    sure INTEGER NOT NULL DEFAULT 1,
    truth TEXT NOT NULL DEFAULT 'current',
    superseded_by TEXT,
    amended_by TEXT,
    compared INTEGER NOT NULL DEFAULT 1,
    layer TEXT NOT NULL DEFAULT 'surface',
    pinned INTEGER NOT NULL DEFAULT 0,
    archived INTEGER NOT NULL DEFAULT 0,
    deleted INTEGER NOT NULL DEFAULT 0,
    weight REAL NOT NULL DEFAULT 0.5,
    importance REAL NOT NULL DEFAULT 0.5,
    weighed REAL,
    last_used REAL,
    uses INTEGER NOT NULL DEFAULT 0,
    day TEXT,
    noted_in TEXT,
    hot TEXT,
    section TEXT,
    held TEXT,
    revision INTEGER NOT NULL DEFAULT 1,
    extra TEXT NOT NULL DEFAULT '{}',
    state TEXT NOT NULL,
    listed INTEGER NOT NULL,
    wording TEXT NOT NULL
);
CREATE INDEX facts_by_scope ON facts (scope, state, time);
CREATE INDEX facts_by_importance ON facts (scope, importance, time);
CREATE INDEX facts_by_wording ON facts (wording);
CREATE INDEX facts_by_project ON facts (project, state, importance, time);
-- Holds every column that lists filter and sort by, so that counting and paging never read the table.
CREATE INDEX facts_listed
    ON facts (state, time, listed, scope, shared, layer, category, source, weight, weighed, created, last_used, uses);
CREATE INDEX facts_by_successor ON facts (superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX facts_by_amendment ON facts (amended_by) WHERE amended_by IS NOT NULL;
CREATE INDEX facts_in_block ON facts (hot) WHERE hot = 'block';
CREATE INDEX facts_from_notes ON facts (day) WHERE origin = 'note';
CREATE INDEX facts_not_taken_in ON facts (seq)
    WHERE hot IS NULL AND origin = 'talk' AND scope = 'owner' AND NOT imported AND state = 'active';
CREATE INDEX facts_uncompared ON facts (time) WHERE NOT compared;
CREATE INDEX facts_unjudged ON facts (seq) WHERE confidence IS NULL AND origin = 'talk';

-- `replaced` holds, as JSON, the values that a revision replaced. Revision 1 has no row.
CREATE TABLE revisions (
    fact TEXT NOT NULL,
    revision INTEGER NOT NULL,
    time REAL NOT NULL,
    device TEXT NOT NULL,
    why TEXT NOT NULL,
    replaced TEXT NOT NULL,
    PRIMARY KEY (fact, revision)
) WITHOUT ROWID;
CREATE INDEX revisions_uncovered ON revisions (json_extract(replaced, '$.superseded_by')) WHERE why = 'uncovered';

-- Where each fact was said or echoed. A span outlives its fact.
CREATE TABLE spans (
    source TEXT NOT NULL,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    fact TEXT NOT NULL,
    kind TEXT NOT NULL,
    wording TEXT NOT NULL,
    PRIMARY KEY (source, start, fact, kind)
) WITHOUT ROWID;
CREATE INDEX spans_by_fact ON spans (fact);

-- The wordings that have stopped holding, as digests, with a row for each of their terms.
CREATE TABLE retired_wordings (
    term INTEGER NOT NULL,
    fact TEXT NOT NULL,
    wording TEXT NOT NULL,
    scope TEXT NOT NULL,
    digest TEXT NOT NULL,
    length INTEGER NOT NULL,
    size INTEGER NOT NULL,
    until REAL NOT NULL,
    PRIMARY KEY (term, fact, wording)
) WITHOUT ROWID;
CREATE INDEX retired_by_fact ON retired_wordings (fact);
CREATE INDEX retired_by_wording ON retired_wordings (wording);

-- Derived: what each fact means, by which a new statement finds those that it may repeat or replace.
CREATE TABLE fact_vectors (seq INTEGER PRIMARY KEY AUTOINCREMENT, fact TEXT NOT NULL UNIQUE, voice TEXT NOT NULL, vector BLOB);
CREATE INDEX fact_vectors_by_voice ON fact_vectors (voice, seq);
CREATE INDEX fact_vectors_missing ON fact_vectors (seq) WHERE vector IS NULL;

-- The stretch of each thread that was saved while there was no judge.
CREATE TABLE unjudged (
    scope TEXT NOT NULL,
    thread TEXT NOT NULL,
    after INTEGER NOT NULL,
    upto INTEGER NOT NULL,
    PRIMARY KEY (scope, thread)
) WITHOUT ROWID;

-- The files that memtray draws lines in. core/views/ledger.py explains the columns of both tables.
CREATE TABLE sheets (
    scope TEXT NOT NULL,
    name TEXT NOT NULL,
    stamp TEXT NOT NULL DEFAULT '',
    revision INTEGER NOT NULL DEFAULT 0,
    work INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (scope, name)
) WITHOUT ROWID;
CREATE INDEX sheets_with_work ON sheets (work) WHERE work > 0;

CREATE TABLE lines (
    scope TEXT NOT NULL,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    fact TEXT NOT NULL,
    section TEXT,
    drawn INTEGER,
    retired INTEGER,
    PRIMARY KEY (scope, name, key, fact)
) WITHOUT ROWID;
CREATE INDEX lines_by_fact ON lines (fact);
CREATE INDEX lines_by_key ON lines (key);
CREATE INDEX lines_to_draw ON lines (scope, name) WHERE drawn IS NULL AND retired IS NULL;
