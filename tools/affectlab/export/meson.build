affectlab_sources += files('bids.c', 'bids_session.c', 'command.c', 'file_labels.c',
  'plt.c', 'tables.c', 'trial_table.c')
affectlab_commands += 'export'
