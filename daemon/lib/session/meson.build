host_sources += files('participant.c', 'session.c', '../store/labels.c', '../store/recovery.c')
