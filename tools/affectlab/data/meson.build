affectlab_sources += files('backup.c', 'forget.c', 'merge.c', 'selection.c', 'sessions.c',
  'summary.c')
affectlab_commands += ['sessions', 'merge', 'backup', 'forget']
