model_sources += files(
  'mind.c',
  'physiology.c',
  'player.c',
  'script.c',
)
