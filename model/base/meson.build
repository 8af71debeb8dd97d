model_sources += files(
  'memory.c',
  'names.c',
  'printable.c',
  'problem.c',
  'quantile.c',
  'random.c',
)
