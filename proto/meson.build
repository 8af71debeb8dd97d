proto_sources = []
proto_deps = [model, jansson, libcsv]

foreach subject : ['json', 'messages', 'files', 'change']
  subdir(subject)
endforeach

proto = declare_dependency(dependencies: proto_deps,
  link_with: static_library('proto', proto_sources, dependencies: proto_deps))

subdir('clients')
