model_sources += files(
  'memory.c',
  'names.c',
  'problem.c',
  'quantile.c',
  'random.c',
)
