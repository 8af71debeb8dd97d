affectlab_sources += files('beats.c', 'features.c', 'play.c', 'quality.c', 'responses.c',
  'sources.c')
affectlab_commands += ['beats', 'features', 'quality', 'responses']
