model_sources += files(
  'camera.c',
  'controller.c',
  'goal.c',
  'rig.c',
)
