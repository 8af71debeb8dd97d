proto_sources += files(
  'camera_message.c',
  'envelope.c',
  'step_message.c',
)
