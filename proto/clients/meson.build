# affectctl shares these files, since nanomsg cannot say why it is not connected.
wire_source = files('c/system_linux.c', 'c/wire.c')

libaffect_sources = wire_source + files('c/camera.c', 'c/client.c', 'c/conversation.c',
  'c/link.c', 'c/message.c', 'c/queue.c', 'c/requests.c')
libaffect = shared_library('affect', libaffect_sources,
  dependencies: [jansson, threads, maths],
  gnu_symbol_visibility: 'hidden', version: '1.1.0', soversion: '1', install: true)
install_headers('c/affect.h')
import('pkgconfig').generate(name: 'libaffect', filebase: 'affect',
  description: 'A game\'s client for affectd',
  libraries: ['-L${libdir}', '-laffect'])

foreach client : ['godot', 'python', 'unity']
  install_subdir(client, install_dir: data_dir / 'clients',
    exclude_directories: ['affect/__pycache__', '.godot'])
endforeach
