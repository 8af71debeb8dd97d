-- Who keeps the controls from adapting, as of a session's end, so that a session that carries it
-- on can still release them.
CREATE TABLE holders (
    session INTEGER NOT NULL,
    what TEXT NOT NULL,          -- fixed, hold, pause or goal
    holder TEXT NOT NULL,        -- game, script or operator
    client TEXT,                 -- a game's random name for one run of itself
    PRIMARY KEY (session, what)
) WITHOUT ROWID;
