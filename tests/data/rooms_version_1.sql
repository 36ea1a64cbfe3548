-- A rooms file as schema version 1 stores it. Every later release must open it.
BEGIN TRANSACTION;
CREATE TABLE rooms (
        code TEXT PRIMARY KEY, invitation TEXT NOT NULL, opened TEXT NOT NULL,
        closed INTEGER NOT NULL DEFAULT 0, shared INTEGER NOT NULL DEFAULT 0);
INSERT INTO "rooms" VALUES('ABC234','an-invitation','2027-01-04T15:49:36+00:00',0,0);
CREATE TABLE students (
        room TEXT NOT NULL REFERENCES rooms ON DELETE CASCADE, number INTEGER NOT NULL,
        token_hash TEXT NOT NULL, PRIMARY KEY (room, number), UNIQUE (room, token_hash));
INSERT INTO "students" VALUES('ABC234',1,'167fdc2583f5775d829a6ca8b2484e0b6e83c3bda13153bf6d5a9d5b5e064870');
CREATE TABLE trials (
        room TEXT NOT NULL REFERENCES rooms ON DELETE CASCADE, student INTEGER NOT NULL,
        block INTEGER NOT NULL, trial INTEGER NOT NULL, instruction TEXT NOT NULL,
        coherence INTEGER NOT NULL, direction TEXT NOT NULL, response TEXT, rt REAL,
        hidden INTEGER NOT NULL, PRIMARY KEY (room, student, block, trial)) WITHOUT ROWID;
INSERT INTO "trials" VALUES('ABC234',1,0,0,'speed',15,'left','left',0.61,0);
CREATE TABLE votes (
        room TEXT NOT NULL REFERENCES rooms ON DELETE CASCADE, question TEXT NOT NULL,
        student INTEGER NOT NULL, choice INTEGER NOT NULL, PRIMARY KEY (room, question, student));
INSERT INTO "votes" VALUES('ABC234','walk',1,2);
COMMIT;
PRAGMA user_version = 1;
