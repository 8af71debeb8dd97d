-- Each random move that `learn` drew, and what had been learned of that control by then.
CREATE TABLE probes (
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    name TEXT NOT NULL,
    size REAL NOT NULL,          -- a signed share of the way from `low` to `high`
    low REAL NOT NULL,
    high REAL NOT NULL,
    effect REAL NOT NULL,        -- on tension's body part, from `low` to `high`
    sd REAL NOT NULL,
    PRIMARY KEY (session, time, name)
) WITHOUT ROWID;
