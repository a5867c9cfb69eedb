-- One work tree's history. Paths are absolute, times are nanoseconds since 1970, and states are JSON.

CREATE TABLE facts (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

-- The latest state.
CREATE TABLE folders (
    path TEXT PRIMARY KEY, mode INT, listing TEXT, digest INT, is_output INT, checked_files BLOB, left_out TEXT
);
CREATE TABLE files (
    folder TEXT, name TEXT, size INT, modified INT, changed INT, inode INT, is_racy INT,
    holding INT, rank INT, object TEXT, state TEXT,
    PRIMARY KEY (folder, name)
) WITHOUT ROWID;
CREATE INDEX unsaved ON files (rank, size, holding) WHERE holding > 0;
CREATE TABLE refs (subject TEXT PRIMARY KEY, state TEXT) WITHOUT ROWID;

-- The chain.
CREATE TABLE operations (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, kind TEXT, status TEXT, turn INT, session TEXT, label TEXT,
    time INT, ended INT, call_key TEXT, intent TEXT
);
CREATE INDEX of_session ON operations (session, time);
CREATE INDEX of_turn ON operations (turn);
CREATE INDEX turns ON operations (session, id) WHERE turn = id;
CREATE INDEX unended ON operations (status, call_key) WHERE intent IS NOT NULL;
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, operation INT, subject TEXT, recorded INT, author TEXT,
    standing TEXT, taken_back_by INT, is_loss INT, is_untold INT, retention INT,
    before_object TEXT, before_owner TEXT, judgement TEXT, before TEXT, after TEXT
);
CREATE INDEX of_operation ON changes (operation);
CREATE INDEX of_subject ON changes (subject);
CREATE INDEX of_object ON changes (before_object) WHERE before_object IS NOT NULL;
CREATE INDEX losses ON changes (is_untold) WHERE is_loss;

-- Content. An object has either the hashes of its chunks or its bytes.
CREATE TABLE objects (id TEXT UNIQUE, chunks BLOB, bytes BLOB);
CREATE INDEX chunked ON objects (id) WHERE chunks IS NOT NULL;
CREATE TABLE chunks (hash BLOB PRIMARY KEY, size INT, uses INT) WITHOUT ROWID;
CREATE TABLE clones (id TEXT PRIMARY KEY, size INT, modified INT) WITHOUT ROWID;
