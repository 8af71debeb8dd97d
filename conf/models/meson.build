install_data('anxiety.json', 'boredom.json', 'challenge.json', 'excitement.json',
  'frustration.json', 'fun.json', 'relaxation.json', 'tension.json',
  install_dir: data_dir / 'models')
