# Free of the event loop, so that the tools can use it.
host_sources = []
host_deps = [proto, sqlite, inih, serialport, uuid, zlib, dl, threads]
foreach subject : ['os', 'ini', 'config', 'ports', 'store', 'session']
  subdir('lib' / subject)
endforeach
host = declare_dependency(dependencies: host_deps,
  link_with: static_library('host', host_sources, dependencies: host_deps))
subdir('lib/study')

affectd_sources = []
affectd_deps = [host, libuv, libsystemd, popt]
# Each name N is a `const struct service N_service`.
services = []
foreach subject : ['sources', 'lsl', 'osc', 'affect', 'study', 'requests', 'station', 'main']
  subdir(subject)
endforeach

gateway_sources = []
gateway_deps = [host, libuv, nanomsg]
subdir('gateway/web')
subdir('gateway')
