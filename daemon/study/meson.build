affectd_sources += files('operations.c', 'service.c')
affectd_deps += study
services += 'study'
