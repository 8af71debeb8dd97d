cc.has_header('jsmn.h', required: true)
shipped_models = custom_target(output: 'shipped_models.c', input: shipped_model_files,
  command: [python, files('embed_models.py'), '@OUTPUT@', '@INPUT@'])

# package.py reads the same list. Those from proto/ are compiled again, against json/jansson.h.
engine_own = static_library('engine_own', shipped_models, fs.read('sources.txt').split(),
  include_directories: [root, include_directories('json')])

libaffect_engine = shared_library('affect-engine', link_whole: engine_own, dependencies: model,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map', version: '1.0.0', soversion: '1', install: true)
libaffect_engine_static = custom_target(output: 'libaffect-engine.a',
  input: [engine_own, model_library],
  command: [files('archive'), find_program('ld'), find_program('objcopy'), find_program('ar'),
    '@OUTPUT@', '@INPUT@'],
  install: true, install_dir: get_option('libdir'))
alias_target('engine', libaffect_engine, libaffect_engine_static)
install_headers('affect_engine.h')
install_data('README.md', install_dir: data_dir / 'engine')
import('pkgconfig').generate(name: 'libaffect-engine', filebase: 'affect-engine',
  description: 'affectd\'s engine inside a game',
  libraries: ['-L${libdir}', '-laffect-engine'], libraries_private: '-lm')
