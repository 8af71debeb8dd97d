-- Times are seconds since the session began. Every row about a participant has a `session`
-- column, and a column that names another session ends in `_session`: merge and forget rely on it.

CREATE TABLE sessions (
    session INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid TEXT NOT NULL UNIQUE,
    station TEXT NOT NULL,
    participant TEXT,
    notes TEXT,
    started_utc TEXT NOT NULL,   -- 2026-01-31T14:05:09.250Z
    duration REAL,               -- NULL while open
    status TEXT NOT NULL,        -- open, closed, interrupted or imported
    ended_by TEXT,               -- operator, shutdown, reload or source
    previous_session INTEGER,    -- the session that this one carries on
    excluded TEXT,               -- the reason; NULL when it counts
    simulated INTEGER NOT NULL DEFAULT 0,
    driver TEXT NOT NULL,        -- or the imported format
    device TEXT,                 -- JSON: channels, units and rates
    config TEXT,
    software TEXT NOT NULL,
    boot_id TEXT,
    clock_origin REAL,           -- the daemon's clock at time 0, within that boot
    import_digest TEXT
);
CREATE INDEX sessions_by_station ON sessions (station);
CREATE INDEX sessions_by_participant ON sessions (participant COLLATE NOCASE);

-- One row per device sample.
CREATE TABLE samples (
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    bvp REAL,
    sc REAL,
    emg_smile REAL,
    emg_frown REAL,
    arrival REAL,
    raw_bvp REAL,
    raw_sc REAL,
    raw_emg_smile REAL,
    raw_emg_frown REAL,
    PRIMARY KEY (session, time)
) WITHOUT ROWID;

CREATE TABLE gaps (
    session INTEGER NOT NULL,
    start_time REAL NOT NULL,
    end_time REAL NOT NULL,
    lost_samples INTEGER,
    reason TEXT NOT NULL
);
CREATE INDEX gaps_by_session ON gaps (session, start_time);

CREATE TABLE beats (
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    interval REAL,
    amplitude REAL,
    PRIMARY KEY (session, time)
) WITHOUT ROWID;

-- 1 Hz.
CREATE TABLE quality (
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    score REAL,
    bvp_state TEXT NOT NULL,
    sc_state TEXT NOT NULL,
    heart_rate REAL,
    PRIMARY KEY (session, time)
) WITHOUT ROWID;

-- 1 Hz.
CREATE TABLE features (
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    window_length REAL NOT NULL,
    filled REAL NOT NULL,
    good_share REAL,
    hr_mean REAL, hr_sd REAL, hr_max REAL, hr_min REAL, hr_range REAL, hr_time_corr REAL,
    hr_autocorr REAL, hr_first REAL, hr_last REAL, hr_t_max REAL, hr_t_min REAL, hr_t_diff REAL,
    hr_slope REAL, hr_quad_beta REAL, hr_quad_gamma REAL,
    bvp_mean REAL, bvp_sd REAL, bvp_max REAL, bvp_min REAL, bvp_range REAL, bvp_time_corr REAL,
    bvp_autocorr REAL, bvp_diff1 REAL, bvp_diff2 REAL, bvp_absdiff1 REAL, bvp_absdiff2 REAL,
    bvp_diff1_norm REAL, bvp_diff2_norm REAL, bvp_beat_amplitude REAL,
    rr_sd REAL, rr_rmssd REAL, rr_prr50 REAL, rr_ulf REAL, rr_vlf REAL, rr_lf REAL, rr_hf REAL,
    sc_mean REAL, sc_sd REAL, sc_max REAL, sc_min REAL, sc_range REAL, sc_time_corr REAL,
    sc_autocorr REAL, sc_first REAL, sc_last REAL, sc_t_max REAL, sc_t_min REAL, sc_t_diff REAL,
    sc_slope REAL, sc_quad_beta REAL, sc_quad_gamma REAL, sc_diff1 REAL, sc_diff2 REAL,
    sc_absdiff1 REAL, sc_absdiff2 REAL, sc_diff1_norm REAL, sc_diff2_norm REAL,
    PRIMARY KEY (session, time)
) WITHOUT ROWID;

-- 1 Hz, one row per model.
CREATE TABLE estimates (
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    state TEXT NOT NULL,
    value REAL,
    body_part REAL,
    camera_part REAL,
    target REAL,
    PRIMARY KEY (session, time, state)
) WITHOUT ROWID;

-- What the daemon steered: 4 Hz, and at each change of state.
CREATE TABLE camera (
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    state TEXT NOT NULL,
    reason TEXT,
    distance REAL NOT NULL,
    height REAL NOT NULL,
    coherence REAL NOT NULL,
    PRIMARY KEY (session, time)
) WITHOUT ROWID;

-- What the game says that it showed.
CREATE TABLE shown_camera (
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    distance REAL NOT NULL,
    height REAL NOT NULL,
    coherence REAL NOT NULL,
    PRIMARY KEY (session, time)
) WITHOUT ROWID;

CREATE TABLE baselines (
    session INTEGER NOT NULL,
    time REAL NOT NULL,          -- from when it applied
    start_time REAL NOT NULL,
    end_time REAL NOT NULL,
    provisional INTEGER NOT NULL,
    quality REAL,
    value TEXT NOT NULL          -- JSON
);
CREATE INDEX baselines_by_session ON baselines (session, time);

-- Everything that altered the pipeline, its first set-up and models included.
CREATE TABLE changes (
    session INTEGER NOT NULL,
    number INTEGER NOT NULL,     -- the order within the session
    time REAL NOT NULL,
    after_time REAL,             -- of the last sample before it; NULL before the first
    kind TEXT NOT NULL,
    value TEXT NOT NULL,         -- JSON
    origin TEXT NOT NULL,        -- config, game, operator, study or resume
    PRIMARY KEY (session, number)
);

-- A game's pause is the events `pause` and `resume`.
CREATE TABLE events (
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    name TEXT NOT NULL,
    value REAL,
    data TEXT,                   -- JSON
    origin TEXT NOT NULL         -- game, operator, study, daemon or import
);
CREATE INDEX events_by_session ON events (session, time);

CREATE TABLE trials (
    session INTEGER NOT NULL,
    trial INTEGER NOT NULL,      -- from 1, counting on through linked sessions
    name TEXT,
    condition TEXT,              -- the variant or arm
    start_time REAL NOT NULL,
    end_time REAL,
    status TEXT NOT NULL,        -- open, complete or spoiled
    reason TEXT,                 -- why it is spoiled
    data TEXT,                   -- JSON
    PRIMARY KEY (session, trial)
);

-- A choice between two trials, or a rating of the second alone. Where a question was answered
-- twice for the same trials, the later answer counts.
CREATE TABLE answers (
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    question TEXT NOT NULL,
    choice TEXT,                 -- first, second, both or neither
    rating REAL,
    first_session INTEGER,
    first_trial INTEGER,
    second_session INTEGER NOT NULL,
    second_trial INTEGER NOT NULL
);
CREATE INDEX answers_by_session ON answers (session, time);

-- Each relabelling or exclusion.
CREATE TABLE amendments (
    session INTEGER NOT NULL,
    utc TEXT NOT NULL,
    field TEXT NOT NULL,
    old_value TEXT,
    new_value TEXT,
    reason TEXT
);

-- Requests already carried out, so that a resend changes nothing.
CREATE TABLE requests (
    session INTEGER,
    id TEXT NOT NULL UNIQUE,
    reply TEXT NOT NULL,         -- JSON
    checksum INTEGER NOT NULL    -- of what was asked
);
