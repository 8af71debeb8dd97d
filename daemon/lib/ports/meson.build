host_sources += files('ble_link.c', 'bluez.c', 'builtin_settings.c',
  'decoder.c', 'driver_host.c', 'lsl_settings.c',
  'playback.c', 'plugin.c', 'port.c', 'port_list.c', 'probe.c', 'service_access.c',
  'source_settings.c', 'source_values.c')
host_sources += heart_rate_sources
host_deps += libsystemd
