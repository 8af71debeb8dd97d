model_sources += files(
  'distributions.c',
  'memory.c',
  'names.c',
  'printable.c',
  'problem.c',
  'quantile.c',
  'random.c',
)
