-- What format 2 adds.

CREATE TABLE databases (
    subject TEXT PRIMARY KEY, state TEXT, object TEXT, seen_at INT, is_in_sight INT, notes TEXT
) WITHOUT ROWID;
CREATE TABLE visits (root TEXT PRIMARY KEY, time INT) WITHOUT ROWID;
