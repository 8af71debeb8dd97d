analysis_sources += files('attributes.c', 'bootstrap.c', 'grouping.c', 'held_out.c', 'knee.c',
  'models.c', 'reference.c', 'shifts.c')

# The bootstrap spends its time in these loops, which only this level vectorises.
analysis_deps += declare_dependency(link_with: static_library('cluster_loops',
  files('distances.c', 'tree.c'), include_directories: root, c_args: '-fno-math-errno',
  override_options: ['optimization=3']))
