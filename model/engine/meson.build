model_sources += files(
  'engine.c',
)
