host_sources += files('addresses.c', 'config.c', 'goal_signals.c', 'sensor_sections.c',
  'service_paths.c', 'steering.c')
