affectlab_sources += files('command.c', 'quality_page.c', 'session_page.c', 'timelines.c')
affectlab_commands += 'report'
