affectlab_sources += files('effects.c', 'options.c', 'probes.c', 'run.c', 'simulate.c', 'verify.c')
affectlab_commands += ['run', 'simulate', 'effects']
