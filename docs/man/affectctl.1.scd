affectctl(1)

# NAME

affectctl - watch and operate a running affectd

# SYNOPSIS

*affectctl* _COMMAND_ [_OPTION_...]

# DESCRIPTION

The operator's command for *affectd*(8). It needs membership of the daemon's
group, and not root. *affectctl* _COMMAND_ *--help* lists a command's options.

# COMMANDS

*status*
	Show rate, signal, recording and disk. Exit 1 if anything is wrong.

*watch*
	Follow signals, events and alarms live.

*session* start|stop|list|amend|exclude|include
	Manage the recording sessions.

*mark* _NAME_
	Store an event in the session.

*goal* [_GOAL_]
	Show the goal, or set it for the rest of the session.

*release*
	End a pause, hold, fixed camera or goal that a game or script left behind.

*baseline*
	Take the participant's baseline from a rest that starts now.

*study* status|roster|start|redo|skip|stop|replace
	Take participants through the station's study.

*reload*
	Read the config and models again. A bad one changes nothing.

*ports*
	List the serial and HID ports, without opening them.

*doctor*
	Find and explain set-up faults, with or without a running daemon.

*capture* _FILE_
	Save the sensor's raw bytes for a bug report.

# OPTIONS

*-c*, *--config* _FILE_
	The daemon's config, which says where its sockets are.

*--control* _ADDRESS_
	Its control endpoint instead: a socket's path, or tcp://_HOST_:_PORT_.

*-s*, *--station* _NAME_
	Which station, if there are several.

*--json*
	Print JSON.

# ENVIRONMENT

*AFFECTD_CONFIG*
	The config to use in place of @CONFIG_DIR@/affectd.conf.

*AFFECTD_TOKEN*
	The token of a control endpoint beyond loopback.

# EXIT STATUS

0 on success, 1 on failure, 2 on misuse.

# EXAMPLE

```
affectctl session start P07 --notes "left hand"
affectctl baseline --wait
affectctl watch
affectctl session stop
```

# SEE ALSO

*affectd*(8), *affectd.conf*(5), *affectlab*(1)

The manual is in @MANUAL@: see _affectctl.md_.
