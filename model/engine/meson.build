model_sources += files(
  'engine.c',
  'setup.c',
)
