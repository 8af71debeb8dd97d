service_list = ''
foreach name : services
  service_list += 'SERVICE(@0@) '.format(name)
endforeach
affectd_sources += configure_file(output: 'service_list.h',
  configuration: {'SERVICE_LIST': service_list})
affectd_sources += files('alarms.c', 'lab.c', 'plan.c', 'publisher.c', 'resume.c', 'sensors.c',
  'services.c', 'station.c', 'status.c', 'storage.c')
