analysis_sources += files('answers.c', 'association.c', 'candidates.c', 'evolve.c', 'groups.c', 'learner.c',
  'paper.c', 'parallel.c', 'predict.c', 'selection.c', 'design_matrix.c', 'statistics.c', 'training.c',
  'validation.c', 'within.c')

# The inner loops of evolution are built once for each instruction set, and chosen at run time.
kernel_flags = {'plain': []}
if host_machine.cpu_family() == 'x86_64'
  kernel_flags += {'avx2': ['-mavx2', '-mfma'], 'avx512': ['-mavx512vnni', '-mprefer-vector-width=512']}
endif
kernels = [static_library('pairwise', 'pairwise.c', include_directories: root,
  c_args: '-fno-trapping-math', override_options: ['optimization=3'])]
foreach name, flags : kernel_flags
  kernels += static_library('evolve_' + name, 'evolve_kernel.c', include_directories: root,
    c_args: flags + ['-fno-trapping-math', '-ffp-contract=off', '-DKERNEL=evolve_kernel_' + name],
    override_options: ['optimization=3'])
endforeach
analysis_deps += [threads, declare_dependency(link_with: kernels)]
