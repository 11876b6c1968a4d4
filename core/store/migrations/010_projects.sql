-- core/journal/projects.py explains these two.
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT,
    merged_into TEXT,
    ignored INTEGER NOT NULL DEFAULT 0,
    changed REAL NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE checkouts (
    folder TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    stamp TEXT NOT NULL,
    remote TEXT,
    first_commit TEXT
) WITHOUT ROWID;

-- One row for each thread that holds a message. `work` is JSON; see core/journal/work.py.
CREATE TABLE sessions (
    scope TEXT NOT NULL,
    thread TEXT NOT NULL,
    project TEXT,
    started REAL NOT NULL,
    active REAL NOT NULL,
    work TEXT,
    PRIMARY KEY (scope, thread)
) WITHOUT ROWID;
CREATE INDEX sessions_by_activity ON sessions (scope, active);
CREATE INDEX sessions_by_project ON sessions (project, active) WHERE project IS NOT NULL;
CREATE INDEX facts_for_all_work ON facts (state, importance, time) WHERE applies = 'work';

INSERT INTO sessions SELECT scope, thread, max(project), min(time), max(time), NULL FROM messages GROUP BY scope, thread;
INSERT INTO projects (id)
    SELECT project FROM messages WHERE project IS NOT NULL UNION SELECT project FROM facts WHERE project IS NOT NULL;
