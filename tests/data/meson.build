units += {'table': files('unit_table.c')}
probes += {'replay_probe': files('replay_probe.c')}
fuzzers += {
  'table': files('fuzz_table.c'),
  'import': files('fuzz_import.c'),
}
shared_module('kill_shim', 'kill_shim.c', name_prefix: '', override_options: ['b_sanitize=none'])
