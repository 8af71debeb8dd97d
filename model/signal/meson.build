model_sources += files(
  'filter.c',
  'grid.c',
  'heart.c',
  'median.c',
  'pulse.c',
  'quality.c',
  'rhythm.c',
  'sample.c',
  'screen.c',
  'skin.c',
  'wave.c',
)
