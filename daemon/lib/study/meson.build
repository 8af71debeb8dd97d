# Free of the event loop: affectlab checks and simulates studies with it.
study = declare_dependency(dependencies: host, link_with: static_library('study',
  files('enrol.c', 'file.c', 'roster.c', 'runner.c', 'track.c'), dependencies: host))
