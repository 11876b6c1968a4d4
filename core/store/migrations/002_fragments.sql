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
    weighed REAL,
    last_used REAL,
    uses INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    extra TEXT NOT NULL
);
CREATE INDEX fragments_by_scope ON fragments (scope, state, time);
CREATE INDEX fragments_by_message ON fragments (message);
-- Holds every column that lists filter and sort by, so that counting and paging never read the table.
CREATE INDEX fragments_listed
    ON fragments (state, time, scope, shared, layer, category, source, weight, weighed, created, last_used, uses);
CREATE INDEX fragments_by_successor ON fragments (superseded_by) WHERE superseded_by IS NOT NULL;

-- `replaced` holds, as JSON, the values that a revision replaced. Revision 1 has no row.
CREATE TABLE fragment_revisions (
    fragment TEXT NOT NULL,
    revision INTEGER NOT NULL,
    time REAL NOT NULL,
    why TEXT NOT NULL,
    replaced TEXT NOT NULL,
    PRIMARY KEY (fragment, revision)
) WITHOUT ROWID;
CREATE INDEX fragment_revisions_uncovered ON fragment_revisions (fragment) WHERE why = 'uncovered';

-- Later messages that said a fragment's fact again.
CREATE TABLE fragment_repeats (
    fragment TEXT NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (fragment, message)
) WITHOUT ROWID;
CREATE INDEX fragment_repeats_by_message ON fragment_repeats (message);
