input_deps = [tool, dependency('expat'), dependency('libzip'), cc.find_library('edf')]
input = declare_dependency(dependencies: input_deps,
  link_with: static_library('input', 'e4.c', 'edf.c', 'emotibit.c', 'events.c', 'formats.c',
    'input.c', 'opensignals.c', 'reader.c', 'shimmer.c', 'spool.c', 'text_table.c', 'xdf.c',
    'xdf_clock.c', 'xdf_header.c', dependencies: input_deps))
affectlab_deps += input
