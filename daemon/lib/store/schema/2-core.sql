-- Version 2 adds tables and views, and no column: so every query of version 1, `SELECT *` too, gives
-- the same rows, and a reader can stand empty ones in for what an older file lacks.

-- A station need not have the camera's three controls. This is SQLite's way to drop NOT NULL
-- without copying the table.
PRAGMA writable_schema = ON;
UPDATE sqlite_schema
SET sql = replace(replace(replace(sql, 'distance REAL NOT NULL', 'distance REAL'),
                          'height REAL NOT NULL', 'height REAL'),
                  'coherence REAL NOT NULL', 'coherence REAL')
WHERE type = 'table' AND name IN ('camera', 'shown_camera');
PRAGMA writable_schema = RESET;

-- The engine that computed a session. One with no row here had revision 1.
CREATE TABLE engine_revisions (
    session INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL
);

-- From a sensor that finds beats itself.
CREATE TABLE heart_samples (
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    number INTEGER NOT NULL,     -- from 0, among samples with the same time
    rr REAL,                     -- ms
    hr REAL,                     -- beats a minute
    arrival REAL,
    PRIMARY KEY (session, time, number)
) WITHOUT ROWID;

-- Every sample as the engine got it, in the order of `time` and `number`.
CREATE VIEW all_samples (session, time, number, bvp, sc, emg_smile, emg_frown, rr, hr) AS
SELECT s.session, s.time, CAST(0 AS INTEGER), bvp, sc, emg_smile, emg_frown, rr, hr FROM samples s
LEFT JOIN heart_samples h ON h.session = s.session AND h.time = s.time AND h.number = 0
UNION ALL
SELECT session, time, number, CAST(NULL AS REAL), CAST(NULL AS REAL), CAST(NULL AS REAL),
       CAST(NULL AS REAL), rr, hr FROM heart_samples h
WHERE number > 0
   OR NOT EXISTS (SELECT 1 FROM samples s WHERE s.session = h.session AND s.time = h.time);

-- The times of each session's first and last sample; NULL if it has none.
CREATE VIEW sample_spans (session, first_time, last_time) AS
SELECT session,
       (SELECT min(time) FROM (SELECT min(time) AS time FROM samples WHERE session = s.session
        UNION ALL SELECT min(time) FROM heart_samples WHERE session = s.session)),
       (SELECT max(time) FROM (SELECT max(time) AS time FROM samples WHERE session = s.session
        UNION ALL SELECT max(time) FROM heart_samples WHERE session = s.session))
FROM sessions s;

-- Beside each row of `quality`, unless both streams are absent.
CREATE TABLE heart_quality (
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    rr_state TEXT NOT NULL,
    hr_state TEXT NOT NULL,
    PRIMARY KEY (session, time)
) WITHOUT ROWID;

-- Features beyond the paper's 57, beside every 30th row of `features`. A missing one has no row.
CREATE TABLE other_features (
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    name TEXT NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (session, time, name)
) WITHOUT ROWID;

-- Beside each row of `camera`, the controls that have no column there.
CREATE TABLE other_controls (
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    name TEXT NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (session, time, name)
) WITHOUT ROWID;

-- The same for `shown_camera`.
CREATE TABLE other_shown_controls (
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    name TEXT NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (session, time, name)
) WITHOUT ROWID;

-- Every control that was steered, by name.
CREATE VIEW controls (session, time, name, value) AS
SELECT session, time, 'distance', distance FROM camera WHERE distance NOT NULL
UNION ALL SELECT session, time, 'height', height FROM camera WHERE height NOT NULL
UNION ALL SELECT session, time, 'coherence', coherence FROM camera WHERE coherence NOT NULL
UNION ALL SELECT session, time, name, value FROM other_controls;

-- And that the game says it showed.
CREATE VIEW shown_controls (session, time, name, value) AS
SELECT session, time, 'distance', distance FROM shown_camera WHERE distance NOT NULL
UNION ALL SELECT session, time, 'height', height FROM shown_camera WHERE height NOT NULL
UNION ALL SELECT session, time, 'coherence', coherence FROM shown_camera WHERE coherence NOT NULL
UNION ALL SELECT session, time, name, value FROM other_shown_controls;

-- Each number that a game sent with the request `input`.
CREATE VIEW game_inputs (session, time, name, value) AS
SELECT c.session, c.time, j.key, j.atom FROM changes c, json_each(c.value) j WHERE c.kind = 'input';
