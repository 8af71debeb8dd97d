affectd_sources += files('alarms.c', 'checked_config.c', 'ended_sessions.c', 'lab.c', 'publisher.c',
  'resume.c', 'sensors.c', 'setup.c', 'station.c', 'status.c', 'storage.c')
