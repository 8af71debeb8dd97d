model_sources += files(
  'baseline.c',
  'body.c',
  'features.c',
  'history.c',
  'series.c',
  'tension.c',
  'variability.c',
  'window.c',
)
