model_sources += files(
  'decimal.c',
  'distributions.c',
  'memory.c',
  'names.c',
  'printable.c',
  'problem.c',
  'quantile.c',
  'random.c',
)
