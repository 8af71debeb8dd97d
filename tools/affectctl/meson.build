affectctl_commands += ['status', 'watch', 'session', 'mark', 'goal', 'release', 'baseline', 'study', 'reload',
  'ports', 'doctor', 'capture']
foreach command : affectctl_commands
  affectctl_sources += files(command + '.c')
endforeach
affectctl_sources += wire_source + files('doctor_ble.c', 'doctor_sensor.c',
  'findings.c', 'remote.c',
  'station_view.c', 'watch_screen.c')
