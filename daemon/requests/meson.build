affectd_sources += files('dispatch.c', 'games.c', 'operator.c', 'records.c', 'request.c',
  'sensors.c', 'steering.c', 'unknown_fields.c')
services += 'games'
