-- One row per enrolment, under its first session.
CREATE TABLE study_participants (
    session INTEGER PRIMARY KEY,
    study TEXT NOT NULL,
    slot INTEGER NOT NULL,       -- the row of the schedule; 0 for a pilot
    steps INTEGER NOT NULL,
    definition TEXT NOT NULL     -- the study file as it was then
);

-- Everything that happened to an enrolment. Its place in the study follows from these rows alone.
CREATE TABLE study_log (
    session INTEGER NOT NULL,
    enrolment_session INTEGER NOT NULL,
    number INTEGER NOT NULL,     -- the order within the enrolment
    utc TEXT NOT NULL,
    time REAL,                   -- NULL if the session was over
    action TEXT NOT NULL,        -- start, begin, done, skip, again, redo, stop, finish or replace
    step INTEGER,                -- from 1
    reason TEXT,
    trial INTEGER,               -- that `begin` opened
    donor_session INTEGER,       -- whose camera a sham trial showed
    donor_trial INTEGER,
    adaptive INTEGER NOT NULL,   -- 1 where `begin` opened an adaptive trial
    PRIMARY KEY (session, enrolment_session, number)
) WITHOUT ROWID;

-- The answers that count: about two complete trials of a participant who is not a pilot, in
-- sessions that are not excluded.
CREATE VIEW study_answers AS
SELECT p.study, p.slot, p.session AS enrolment_session, a.session, s.participant, s.simulated,
       a.question, a.choice, one.condition AS first_condition, two.condition AS second_condition,
       a.first_session, a.first_trial, a.second_session, a.second_trial
FROM answers a
JOIN sessions s ON s.session = a.session
JOIN trials one ON one.session = a.first_session AND one.trial = a.first_trial
JOIN trials two ON two.session = a.second_session AND two.trial = a.second_trial
JOIN study_log l ON l.session = two.session AND l.trial = two.trial
JOIN study_participants p ON p.session = l.enrolment_session
WHERE one.status = 'complete' AND two.status = 'complete' AND p.slot > 0 AND a.choice IS NOT NULL
  AND NOT EXISTS (SELECT 1 FROM sessions x WHERE x.excluded IS NOT NULL
                  AND x.session IN (a.session, a.first_session, a.second_session))
  AND NOT EXISTS (SELECT 1 FROM answers later WHERE later.session = a.session
                  AND later.rowid > a.rowid AND later.question = a.question
                  AND later.first_session = a.first_session AND later.first_trial = a.first_trial
                  AND later.second_session = a.second_session
                  AND later.second_trial = a.second_trial);
