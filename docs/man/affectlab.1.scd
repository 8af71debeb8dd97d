affectlab(1)

# NAME

affectlab - work on affectd's recordings, databases, models and studies

# SYNOPSIS

*affectlab* _COMMAND_ [_OPTION_...]

# DESCRIPTION

The researcher's command, which needs no running *affectd*(8). A recording is
CSV with _time_ (seconds) and any of _bvp_, _sc_ (microsiemens), _rr_ and _hr_;
or an XDF, EDF or vendor file. Results go to standard output, progress and
errors to standard error.

*affectlab* _COMMAND_ *--help* lists a command's options. Each heading below
names its pages of the manual, which is in @MANUAL@.

# COMMANDS

## Signals (signals.md, features.md, epochs.md)

*beats* _REC.csv_
	Print the heartbeats.

*features* _REC.csv_
	Print the features of each full window.

*quality* _REC.csv_
	Print each second's signal quality.

*responses* _REC.csv_
	Print each skin conductance response.

*epochs* [_REC.csv_...]
	Average heart rate, skin and tension around each kind of event.

## Controls (control.md, models.md)

*run* [_REC.csv_]
	Steer the controls from a recording or a stored session.

*simulate*
	Print a recording of a simulated player.

*effects*
	Tell which controls move players' tension, from the probes of _learn_.

## Sensors (drivers.md)

*emulate* [_REC.csv_|_CAPTURE_]
	Play a recording, a capture or a simulated player as a sensor on a pty.

*decode* _CAPTURE_
	Turn a capture of raw bytes into a recording.

## Data (data.md, export.md, database.md)

*import* [_SOURCE_]
	Add a recording and its *--trials*, or all those of a *--manifest*.

*export*
	Write sessions as CSV tables, as BIDS or for pyPLT.

*sessions*
	List a database's sessions.

*report*
	Draw one session, or everybody's signal quality, as an HTML page.

*merge* _SOURCE.db_...
	Gather several databases in one.

*backup*
	Copy a database, even while it is recording.

*forget*
	Erase a participant who withdraws.

## Studies and learning (studies.md, training.md)

*study*
	Check, schedule, simulate or analyse a study.

*train*
	Learn models from preferences or ratings, and measure their accuracy.

*compare*
	Compare the body between conditions, within participants.

*stats*
	Test order of play and features against the answers.

*evaluate* _MODEL.json_...
	Measure saved models on other data.

## Players (clusters.md)

*cluster* [_DATABASE_...]
	Group players by how they react to a game's events, from databases or a
	*--manifest* of recordings. *--out* writes a cluster file and a report.
	*--using* places new players in an existing file's clusters, and *--what-if*
	plays a sequence of events to each kind.

# OPTIONS

These mean the same in every command that takes them.

*-d*, *--database* _FILE_
	The database. *train*, *stats*, *evaluate* and *cluster* take several.

*--session* _N_, *-p*, *--participant* _CODE_
	Which of its sessions.

*-c*, *--config* _FILE_, *-s*, *--station* _NAME_
	A config, and a station.

*-o*, *--out* _PATH_
	Where the result goes. It never replaces a database or an input.

*--report* _FILE_
	Also write an HTML page.

*--seed* _N_
	The same seed gives the same result.

*--json*
	Print one JSON object.

# EXIT STATUS

0 on success, 1 on failure, 2 on misuse. *forget* gives 3 if the code is left
somewhere, and names each place.

# EXAMPLE

```
affectlab simulate --seconds 120 > simulated.csv
affectlab features simulated.csv --step 10
```

# SEE ALSO

*affectd*(8), *affectctl*(1)
