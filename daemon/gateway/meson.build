gateway_sources += files('admission.c', 'cork.c', 'link.c', 'main.c', 'sockets.c')
affectd_sources += files('link.c', 'supervisor.c')
