affectlab_sources += files('command.c', 'output.c', 'reading.c')
affectlab_commands += 'epochs'
