project('affectd', 'c',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
fs = import('fs')
python = find_program('/usr/bin/python3', 'python3')
root = include_directories('.')

# Fused multiply-add would make a stored session replay differently on another processor.
add_project_arguments('-D_GNU_SOURCE', '-ffp-contract=off', '-Wshadow', '-Wformat=2',
  '-Wno-format-nonliteral', '-Wno-format-truncation', '-Wstrict-prototypes', '-Wmissing-prototypes',
  '-Wno-missing-field-initializers', language: 'c')
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

maths = cc.find_library('m')
dl = cc.find_library('dl')
threads = dependency('threads')
libuv = dependency('libuv')
nanomsg = dependency('nanomsg')
serialport = dependency('libserialport')
sqlite = dependency('sqlite3')
jansson = dependency('jansson')
inih = dependency('inih')
libcsv = cc.find_library('csv')
popt = dependency('popt')
libsystemd = dependency('libsystemd')
uuid = dependency('uuid')
zlib = dependency('zlib')

config_dir = get_option('sysconfdir') / 'affectd'
data_dir = get_option('datadir') / 'affectd'
driver_dir = get_option('libdir') / 'affectd' / 'drivers'
helper_dir = get_option('libexecdir') / 'affectd'

subdir('model')
subdir('drivers')
subdir('proto')
subdir('daemon')
subdir('conf')
subdir('tools')
subdir('systemd')
subdir('docs')

# Until they are installed, the programs find their files through these links beside them.
uninstalled = meson.project_build_root() / 'uninstalled'
run_command('mkdir', '-p', uninstalled, check: true)
run_command('ln', '-sf', '-t', uninstalled, '../drivers', '../affectd-gateway', '../affectlab',
  meson.project_source_root() / 'conf/models', meson.project_source_root() / 'conf/studies',
  meson.project_source_root() / 'daemon/gateway/web/pages', check: true)

affectd = executable('affectd', affectd_sources, dependencies: affectd_deps, install: true)
gateway = executable('affectd-gateway', gateway_sources, dependencies: gateway_deps,
  install: true, install_dir: helper_dir)
affectctl = executable('affectctl', affectctl_sources, dependencies: affectctl_deps, install: true)
affectlab = executable('affectlab', affectlab_sources, dependencies: affectlab_deps, install: true)
alias_target('programs', [affectd, gateway, affectctl, affectlab] + drivers)

if get_option('tests')
  subdir('tests')
endif
