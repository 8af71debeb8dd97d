analysis_sources += files('epochs.c', 'timed_events.c')
