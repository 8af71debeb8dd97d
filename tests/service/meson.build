units += {'batch': files('unit_batch.c')}
units += {'messages': files('unit_messages.c', '../../daemon/gateway/admission.c')}
probes += {'read_config': files('read_config.c')}
fuzzers += {'config': files('fuzz_config.c'), 'request': files('fuzz_request.c')}
shared_module('suspend_shim', 'suspend_shim.c', name_prefix: '',
  override_options: ['b_sanitize=none'])
