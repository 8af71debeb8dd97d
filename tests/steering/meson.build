units += {
  'control': files('unit_control.c'),
  'pipeline': files('unit_pipeline.c'),
  'player': files('unit_player.c'),
}
fuzzers += {'model': files('fuzz_model.c'), 'change': files('fuzz_change.c')}
probes += {'planted_effect': files('planted_effect.c')}
