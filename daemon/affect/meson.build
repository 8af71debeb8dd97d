affectd_sources += files('operations.c', 'service.c')
services += 'affect'
