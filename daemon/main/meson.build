affectd_sources += files('daemon.c', 'main.c', 'operator_token.c', 'demo.c')
