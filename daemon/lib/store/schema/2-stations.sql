-- A station that the operator stopped. It records nothing until a session is started, whatever
-- restarts come between. This is the lab's state and no part of a session, so merge leaves it.
CREATE TABLE stopped_stations (
    station TEXT PRIMARY KEY,
    utc TEXT NOT NULL
);

-- The daemon's clock when a session began and ended, within its boot. These say whose a request
-- is that arrives late; `clock_origin` follows the sensor, and can lie in another session.
CREATE TABLE session_clocks (
    session INTEGER PRIMARY KEY,
    began REAL NOT NULL,
    ended REAL                   -- NULL unless it was closed
);
