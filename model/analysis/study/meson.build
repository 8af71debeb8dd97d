model_sources += files('design.c', 'steps.c')
analysis_sources += files('contrast.c', 'opinion.c')
