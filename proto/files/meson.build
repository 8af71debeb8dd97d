proto_deps += zlib
proto_sources += files(
  'capture.c',
  'cluster_describe.c',
  'cluster_file.c',
  'columns.c',
  'lines.c',
  'model_file.c',
  'model_read.c',
  'model_write.c',
  'numbers.c',
  'output.c',
  'recording.c',
  'study.c',
  'table.c',
  'table_writer.c',
  'times.c',
  'value_check.c',
)
