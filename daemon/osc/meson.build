affectd_sources += files('service.c')
services += 'osc'
