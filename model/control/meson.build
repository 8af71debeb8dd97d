model_sources += files(
  'camera.c',
  'controller.c',
  'controls.c',
  'goal.c',
  'prober.c',
  'rig.c',
)
