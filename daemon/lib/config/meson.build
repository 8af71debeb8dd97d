host_sources += files('addresses.c', 'config.c', 'service_paths.c', 'steering.c')
