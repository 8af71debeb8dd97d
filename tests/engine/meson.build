# These link the static library as a game would, and none of what the other tests do.
embedded = declare_dependency(include_directories: root, sources: libaffect_engine_static,
  dependencies: maths)
wrapped = []
foreach name : ['malloc', 'calloc', 'realloc', 'strdup', 'free']
  wrapped += '-Wl,--wrap=' + name
endforeach
test('embedded', executable('unit_embedded', 'unit_embedded.c', dependencies: [embedded, cmocka],
  link_args: wrapped), suite: 'unit')
fuzzers += {'embedded': [files('fuzz_embedded.c'), libaffect_engine_static]}
# The tests build these against the packages. Here they get the project's warnings and linter.
foreach name : ['trace', 'time_frames']
  executable(name, 'games' / name + '.c', dependencies: embedded,
    include_directories: '../../tools/engine')
endforeach
