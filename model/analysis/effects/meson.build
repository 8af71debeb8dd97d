analysis_sources += files('effects.c')
