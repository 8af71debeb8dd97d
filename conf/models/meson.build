shipped_model_files = files('anxiety.json', 'boredom.json', 'challenge.json', 'excitement.json',
  'frustration.json', 'fun.json', 'relaxation.json', 'tension.json')
install_data(shipped_model_files, install_dir: data_dir / 'models')
