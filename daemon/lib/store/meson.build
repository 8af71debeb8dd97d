host_sources += files(
  'archive.c',
  'batch.c',
  'blinding.c',
  'database.c',
  'labels.c',
  'recorder.c',
  'recovery.c',
  'rows.c',
  'study_rows.c',
  'trial_windows.c',
  'trials.c',
  'unsaved.c',
)
host_sources += custom_target(output: 'schema_1.inc',
  input: ['schema/1-core.sql', 'schema/1-forgotten.sql',
    'schema/1-affect.sql', 'schema/1-study.sql'],
  command: [python, files('embed_schema.py'), '@OUTPUT@', '@INPUT@'])
host_sources += custom_target(output: 'schema_2.inc',
  input: [
    'schema/2-core.sql',
    'schema/2-stations.sql',
  ],
  command: [python, files('embed_schema.py'), '@OUTPUT@', '@INPUT@'])
