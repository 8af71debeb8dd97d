affectlab_sources += files('command.c', 'job.c', 'manifest.c', 'record.c', 'trial_file.c', 'trials.c')
affectlab_commands += 'import'
