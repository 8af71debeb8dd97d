-- 1 Hz, each from -1 to 1. Without both facial EMG channels, valence follows heart rate alone.
CREATE TABLE affect (
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    arousal REAL,
    valence REAL,
    valence_is_proxy INTEGER NOT NULL,
    PRIMARY KEY (session, time)
) WITHOUT ROWID;

-- The player's scale, whenever an end of it has moved by 5%.
CREATE TABLE affect_calibrations (
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    level TEXT NOT NULL,         -- hr, sc, emg_smile or emg_frown
    source TEXT NOT NULL,        -- range or ratings
    low REAL NOT NULL,           -- what the fuzzy rules see as 0
    high REAL NOT NULL,          -- and as 100
    lowest REAL NOT NULL,        -- seen so far
    highest REAL NOT NULL
);
CREATE INDEX affect_calibrations_by_session ON affect_calibrations (session, time);

-- How the player said that they felt, and their mean levels meanwhile.
CREATE TABLE affect_ratings (
    session INTEGER NOT NULL,
    start_time REAL NOT NULL,
    end_time REAL NOT NULL,
    arousal REAL,
    valence REAL,
    hr REAL,
    sc REAL,
    emg_smile REAL,
    emg_frown REAL
);
CREATE INDEX affect_ratings_by_session ON affect_ratings (session, start_time);

-- Each reaction that a station with a cluster file read, and the membership after it.
CREATE TABLE affect_reactions (
    session INTEGER NOT NULL,
    time REAL NOT NULL,          -- of the event
    event TEXT NOT NULL,
    prior_arousal REAL,
    prior_valence REAL,
    change_arousal REAL,
    change_valence REAL,
    valence_is_proxy INTEGER NOT NULL,
    cluster INTEGER NOT NULL,    -- from 0
    membership TEXT NOT NULL     -- JSON
);
CREATE INDEX affect_reactions_by_session ON affect_reactions (session, time);
