host_sources += files('addresses.c', 'config.c', 'section.c', 'service_paths.c', 'steering.c')
