import_format_sources = files('formats/dates.c', 'formats/e4.c', 'formats/emotibit.c',
  'formats/formats.c', 'formats/intake.c', 'formats/opensignals.c', 'formats/recording_file.c',
  'formats/shimmer.c')
affectlab_sources += import_format_sources + files('backup.c', 'export.c', 'exports/bids.c',
  'exports/bids_session.c', 'exports/plt.c', 'exports/tables.c', 'exports/trial_table.c',
  'forget.c', 'import.c', 'import_rows.c', 'merge.c',
  'output.c', 'report.c', 'report_plots.c',
  'selection.c', 'sessions.c', 'summary.c')
affectlab_commands += ['import', 'export', 'sessions', 'report', 'merge', 'backup', 'forget']
