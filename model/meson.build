# What runs live. The daemon links only this, which keeps it small.
model_sources = []
model_deps = [maths]
# What runs offline, and may use threads.
analysis_sources = []
analysis_deps = []

foreach subject : ['base', 'clock', 'signal', 'features', 'estimate', 'control', 'engine', 'sim',
                   'analysis/cluster', 'analysis/effects', 'analysis/events',
                   'analysis/learn', 'analysis/study']
  subdir(subject)
endforeach

model_library = static_library('model', model_sources, include_directories: root,
  dependencies: model_deps)
model = declare_dependency(include_directories: root, dependencies: model_deps,
  link_with: model_library)
analysis = declare_dependency(dependencies: [model, analysis_deps],
  link_with: static_library('analysis', analysis_sources, dependencies: [model, analysis_deps]))
