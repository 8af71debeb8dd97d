affectlab_sources += files('backup.c', 'export.c', 'exports/bids.c',
  'exports/bids_session.c', 'exports/plt.c', 'exports/tables.c', 'exports/trial_table.c',
  'forget.c', 'merge.c',
  'output.c', 'report.c', 'report_plots.c',
  'selection.c', 'sessions.c', 'summary.c')
affectlab_commands += ['export', 'sessions', 'report', 'merge', 'backup', 'forget']
