host_sources += files('session.c', '../store/recovery.c')
