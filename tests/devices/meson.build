shared_module('serial_shim', 'serial_shim.c', name_prefix: '', dependencies: dl,
  override_options: ['b_sanitize=none'])

probes += {'try_port': files('try_port.c')}
units += {'ports': files('unit_ports.c'), 'heart_rate': files('unit_heart_rate.c')}

# One fuzzer a driver, with the driver linked in so that its coverage counts.
foreach driver : ['bitalino', 'iom', 'lines', 'shimmer']
  fuzzers += {driver: files('fuzz_driver.c', '../../drivers' / driver + '.c')}
endforeach
fuzzers += {'capture': files('fuzz_capture.c'), 'heart_rate': files('fuzz_heart_rate.c')}
