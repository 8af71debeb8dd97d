# These two need no socket, so the unit tests and the fuzzer build them alone.
web_rules = files('guard.c', 'outbox.c')

gateway_sources += web_rules + files('downloads.c', 'http.c', 'listener.c', 'server.c')
gateway_deps += dependency('libwebsockets')

install_subdir('pages', install_dir: data_dir)
