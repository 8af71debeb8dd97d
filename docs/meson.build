doc_dir = get_option('datadir') / 'doc' / 'affectd'
install_data('../README.md', '../CHANGELOG.md', '../LICENSE', install_dir: doc_dir)
install_data('../proto/clients/c/README.md', install_dir: data_dir / 'clients' / 'c')
install_subdir('.', install_dir: doc_dir / 'docs', strip_directory: true,
  exclude_directories: 'man', exclude_files: ['meson.build', 'install_links.py'])
meson.add_install_script(python, files('install_links.py'),
  get_option('prefix') / get_option('datadir'))

subdir('man')
