host_sources += files('section.c')
