prefix = get_option('prefix')
host_sources += files('log.c', 'monotonic.c', 'places.c')
host_sources += configure_file(output: 'build_facts.h', configuration: {
  'AFFECTD_VERSION': '"@0@"'.format(meson.project_version()),
  'BIN_DIR': '"@0@"'.format(prefix / get_option('bindir')),
  'CONFIG_DIR': '"@0@"'.format(prefix / config_dir),
  'DATA_DIR': '"@0@"'.format(prefix / data_dir),
  'DRIVER_DIR': '"@0@"'.format(prefix / driver_dir),
  'HELPER_DIR': '"@0@"'.format(prefix / helper_dir),
})
