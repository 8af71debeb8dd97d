cmocka = dependency('cmocka')
run_command('ln', '-sf', '-t', meson.current_build_dir(), '../uninstalled', check: true)

# Each subject adds {NAME: sources} to these. A unit is a cmocka program, a probe is a program that
# pytest or a benchmark drives, and a fuzzer defines LLVMFuzzerTestOneInput.
units = {}
probes = {}
fuzzers = {}
test_deps = [tool, input, analysis, libuv, nanomsg]

foreach subject : ['base', 'signals', 'steering', 'devices', 'service', 'data', 'learn', 'cluster',
                   'clients', 'web', 'study', 'lsl', 'engine', 'package', 'bench']
  subdir(subject)
endforeach

foreach name, sources : units
  test(name, executable('unit_' + name, sources, dependencies: [test_deps, cmocka]),
    suite: 'unit', timeout: 300)
endforeach
foreach name, sources : probes
  executable(name, sources, dependencies: test_deps)
endforeach
# The daemon as a build without LSL makes it: these definitions keep the real ones from being linked.
executable('affectd_without_lsl', with_lsl ? lsl_absent_sources : [], dependencies: affectd_deps,
  objects: affectd.extract_all_objects(recursive: false))
foreach name, sources : fuzzers
  if get_option('fuzz')
    executable('fuzz_' + name, sources, dependencies: test_deps, link_args: '-fsanitize=fuzzer')
  else
    # So that clang-tidy knows how to compile it.
    static_library('fuzz_' + name, sources, dependencies: test_deps, build_by_default: false)
  endif
endforeach

test('end-to-end', python, args: ['-m', 'pytest', '-n', '4', '--ignore', 'tests/test_units.py'],
  workdir: meson.project_source_root(), env: {'AFFECTD_BUILD': meson.project_build_root()},
  timeout: 900, is_parallel: false)
