affectd_sources += files('ble_source.c', 'client_source.c', 'open.c', 'opener.c', 'pacer.c',
  'port_source.c', 'replay_source.c', 'sim_source.c', 'source.c', 'strap.c')
