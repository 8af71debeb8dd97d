proto_sources += files('fields.c', 'fields_write.c', 'file.c', 'keys.c')
