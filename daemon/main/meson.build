service_list = ''
foreach name : services
  service_list += 'SERVICE(@0@) '.format(name)
endforeach
affectd_sources += configure_file(output: 'service_list.h',
  configuration: {'SERVICE_LIST': service_list})
affectd_sources += files('daemon.c', 'main.c', 'operator_token.c', 'demo.c', 'services.c')
