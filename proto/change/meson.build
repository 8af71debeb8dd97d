proto_sources += files('baseline.c', 'change.c', 'describe.c', 'setup.c', 'tracker.c')
