affectd.conf(5)

# NAME

affectd.conf - the stations, sensors and endpoints of affectd

# SYNOPSIS

@CONFIG_DIR@/affectd.conf

# DESCRIPTION

An INI file of _key_ = _value_ lines. A semicolon starts a comment, and paths
are relative to the file. An unknown key or a bad value is refused with its
line. After an edit, run *affectd --check* and then *affectctl reload*.

These are the usual keys. The manual's _config.md_ lists them all.

## [daemon]

*database*
	Where to record. The service's is /var/lib/affectd/sessions.db.

*camera*, *game*, *web*
	What games reach, or _off_. They default to the loopback ports 7420, 7421
	and 7480.

*control*, *monitor*
	What *affectctl*(1) reaches: by default, sockets for the daemon's group.

*token*
	What requests must carry once an endpoint is open to other machines.

## [station NAME]

One for each player's place. _NAME_ is 1 to 32 of a-z, 0-9, hyphen and
underscore.

*driver*
	_ble_, _iom_, _lines_, _bitalino_, _shimmer_, _lsl_ or _client_; or _sim_ and
	_replay_, which need no sensor.

*port*
	The sensor's device, as *affectctl ports* lists it.

*sensors*
	In place of *driver*, the names of several [sensor _NAME_] sections.

*controls*
	What is steered, between commas; by default distance, height and coherence.
	Each has keys such as _NAME_\_low, _NAME_\_high and _NAME_\_tension.

*goal*
	_STATE_ *hold* _VALUE_, _STATE_ *follow* _SECONDS_:_VALUE_..., _STATE_ *max*
	or _STATE_ *min*. The default is tension hold 0.66.

*learn*
	_yes_ probes, and learns what each control does to this player.

*models*
	Files, folders and _default_, between commas. Without it the service takes
	the shipped models and those in /var/lib/affectd/models.

*record*
	_auto_ records from the first sample; _manual_ waits for *affectctl session
	start*.

*study*
	A shipped study's name, or the path of a study file.

*clusters*
	A file from *affectlab cluster*. The station then follows which kind of
	player is playing, and predicts their reactions to events.

*publish_estimates*
	_yes_ lets games see the estimates, arousal, valence and the player's kind.

*osc*, *osc_prefix*
	Send the controls as Open Sound Control to a numeric _HOST_:_PORT_, under the
	prefix /affect/_NAME_ or the one given. Off by default.

# EXAMPLE

```
[station p1]
driver = iom
port = /dev/ttyUSB0
goal = tension hold 0.7
```

# SEE ALSO

*affectd*(8), *affectctl*(1)

The manual is in @MANUAL@: see _config.md_, and _drivers.md_ for each sensor's
keys.
