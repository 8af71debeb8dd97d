model_sources += files(
  'calibration.c',
  'clusters.c',
  'estimator.c',
  'forecast.c',
  'fuzzy.c',
  'game_inputs.c',
  'meter.c',
  'perceptron.c',
  'point.c',
  'reaction.c',
  'surface.c',
  'tracker.c',
)
