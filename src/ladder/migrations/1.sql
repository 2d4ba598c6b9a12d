-- Times are seconds since 1970. Of a token or a session, only the SHA-256 is kept.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

-- One student, one group, or one of the staff's bots.
CREATE TABLE teams (
    id INTEGER PRIMARY KEY,
    alias TEXT NOT NULL UNIQUE,
    is_staff INTEGER NOT NULL DEFAULT 0,
    group_name TEXT NOT NULL DEFAULT '',
    -- The version that counts.
    chosen INTEGER REFERENCES versions,
    -- Only a later version than this takes over when it passes.
    chosen_after INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The teacher has no student_id and no team. A student who has left the roster has no token.
CREATE TABLE accounts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    student_id TEXT UNIQUE,
    name TEXT NOT NULL,
    email TEXT NOT NULL DEFAULT '',
    team INTEGER REFERENCES teams,
    token TEXT UNIQUE
) STRICT;
CREATE INDEX accounts_by_team ON accounts (team);

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    token TEXT NOT NULL UNIQUE,
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    began INTEGER NOT NULL
) STRICT;

-- Each upload, whose file is uploads/ID.zip, and each content that a staff bot has had.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    team INTEGER NOT NULL REFERENCES teams,
    number INTEGER NOT NULL,
    -- The bot's name in the log.
    name TEXT NOT NULL UNIQUE,
    account INTEGER REFERENCES accounts ON DELETE SET NULL,
    uploaded INTEGER NOT NULL,
    bytes INTEGER NOT NULL DEFAULT 0,
    output_bytes INTEGER NOT NULL DEFAULT 0,
    status TEXT NOT NULL CHECK (status IN ('queued', 'passed', 'failed')),
    -- Why this machine cannot check it or play it at present.
    held TEXT,
    -- Its files are in bots/HASH.
    hash TEXT,
    protocol TEXT,
    -- An earlier version with the same files, which plays in its place.
    same_as INTEGER REFERENCES versions,
    UNIQUE (team, number)
) STRICT;
CREATE INDEX versions_by_status ON versions (status);

-- What `kalah check --json` says of a version.
CREATE TABLE reports (
    version INTEGER PRIMARY KEY REFERENCES versions,
    json TEXT NOT NULL
) STRICT;

CREATE TABLE challenges (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    version INTEGER NOT NULL REFERENCES versions,
    opponent INTEGER NOT NULL REFERENCES versions,
    asked INTEGER NOT NULL,
    is_done INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX challenges_by_version ON challenges (version);
CREATE INDEX challenges_to_play ON challenges (id) WHERE NOT is_done;

-- An index of the logs, which can be made from them again. A pair is one opening from both seats.
CREATE TABLE pairs (
    is_rated INTEGER NOT NULL,
    -- A rated pair's place in its log, from 1, or else the id of its challenge.
    number INTEGER NOT NULL,
    -- Where its two lines begin, and where they end.
    first_offset INTEGER NOT NULL,
    second_offset INTEGER NOT NULL,
    end_offset INTEGER NOT NULL,
    -- The versions. The first is South in the first game, and in a rated pair has the lower id.
    first INTEGER NOT NULL,
    second INTEGER NOT NULL,
    -- The first's half points, unless the pair says nothing of their strength.
    half_points INTEGER,
    first_forfeits INTEGER NOT NULL,
    second_forfeits INTEGER NOT NULL,
    first_ms INTEGER NOT NULL,
    second_ms INTEGER NOT NULL,
    -- Equal for two pairs with the same moves and results.
    fingerprint INTEGER NOT NULL,
    PRIMARY KEY (is_rated, number)
) STRICT, WITHOUT ROWID;
CREATE INDEX pairs_by_first ON pairs (first, second);
CREATE INDEX pairs_by_second ON pairs (second);
