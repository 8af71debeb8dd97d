-- A station that the operator stopped. It records nothing until a session is started, whatever
-- restarts come between. This is the lab's state and no part of a session, so merge leaves it.
CREATE TABLE stopped_stations (
    station TEXT PRIMARY KEY,
    utc TEXT NOT NULL
);
