host_sources += files('participant.c', 'session.c')
