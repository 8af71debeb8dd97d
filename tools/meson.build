tool_sources = []
tool_deps = [host, popt]
subdir('command')
subdir('report')
tool = declare_dependency(dependencies: tool_deps,
  link_with: static_library('tool', tool_sources, dependencies: tool_deps))

# Each name N among the commands is a `const struct command N_command`.
affectlab_sources = []
affectlab_deps = [tool, analysis]
affectlab_commands = []
foreach subject : ['input', 'signals', 'steering', 'devices', 'data', 'import', 'export',
  'report', 'learn', 'study', 'cluster', 'epochs']
  subdir('affectlab' / subject)
endforeach

affectctl_sources = []
affectctl_deps = [tool]
affectctl_commands = []
subdir('affectctl')

foreach program, commands : {'affectlab': affectlab_commands, 'affectctl': affectctl_commands}
  entries = ''
  foreach command : commands
    entries += 'COMMAND(@0@) '.format(command)
  endforeach
  main = configure_file(input: 'command/main.c.in', output: program + '_main.c',
    configuration: {'PROGRAM': program, 'COMMANDS': entries})
  set_variable(program + '_sources', get_variable(program + '_sources') + [main])
endforeach

subdir('engine')
