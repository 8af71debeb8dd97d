observation_sources = files('observations.c', 'read_files.c')
affectlab_sources += observation_sources + files('compare.c', 'comparison.c',
  'comparison_report.c', 'dataset.c', 'destination.c', 'evaluate.c',
  'losses.c', 'outcome.c', 'plan.c',
  'outputs.c', 'progress.c', 'read_databases.c', 'source.c', 'stats.c', 'summary.c',
  'summary_report.c', 'train.c', 'train_methods.c', 'train_report.c', 'wording.c')
affectlab_commands += ['train', 'stats', 'compare', 'evaluate']
