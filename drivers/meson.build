drivers = []
foreach name : ['bitalino', 'iom', 'lines', 'shimmer']
  drivers += shared_module(name, name + '.c', name_prefix: '', dependencies: maths,
    gnu_symbol_visibility: 'hidden', install: true, install_dir: driver_dir)
endforeach

install_data('affectd_sensor/affectd_sensor.ino', install_dir: data_dir / 'affectd_sensor')
install_headers('affectd_driver.h', subdir: 'affectd')
import('pkgconfig').generate(name: 'affectd-driver', subdirs: 'affectd',
  description: 'Header for building affectd sensor drivers',
  variables: {'driverdir': '${prefix}' / driver_dir})

# No plugin: the daemon and the embedded engine link it.
heart_rate_sources = files('heart_rate.c')
