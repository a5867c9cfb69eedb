-- One work tree's history. Paths are absolute, times are nanoseconds since 1970, and states are JSON.

CREATE TABLE facts (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

-- The latest state.
CREATE TABLE folders (
    path TEXT PRIMARY KEY, mode, listing, digest, checks_files, is_output, left_out
) WITHOUT ROWID;
CREATE TABLE files (
    folder TEXT, name TEXT, size, modified, changed, inode, is_racy, holding, rank, object, state,
    PRIMARY KEY (folder, name)
) WITHOUT ROWID;
CREATE INDEX unsaved ON files (rank, size, holding) WHERE holding > 0;
CREATE TABLE refs (subject TEXT PRIMARY KEY, state) WITHOUT ROWID;

-- The chain.
CREATE TABLE operations (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name, kind, status, turn, session, label, time, ended, call_key, intent
);
CREATE INDEX of_session ON operations (session, time);
CREATE INDEX of_turn ON operations (turn);
CREATE INDEX turns ON operations (session, id) WHERE turn = id;
CREATE INDEX unended ON operations (status, call_key) WHERE intent IS NOT NULL;
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, operation, subject TEXT, recorded, author, standing, taken_back_by,
    is_loss, is_untold, worth, before_object, before_owner, judgement, before, after
);
CREATE INDEX of_operation ON changes (operation);
CREATE INDEX of_subject ON changes (subject);
CREATE INDEX of_object ON changes (before_object) WHERE before_object IS NOT NULL;
CREATE INDEX losses ON changes (is_untold) WHERE is_loss;

-- Content. An object has either its bytes or the hashes of its chunks.
CREATE TABLE objects (id TEXT UNIQUE, chunks, bytes);
CREATE INDEX chunked ON objects (id) WHERE chunks IS NOT NULL;
CREATE TABLE chunks (hash BLOB PRIMARY KEY, size, uses) WITHOUT ROWID;
CREATE TABLE clones (id TEXT PRIMARY KEY, size, modified) WITHOUT ROWID;
