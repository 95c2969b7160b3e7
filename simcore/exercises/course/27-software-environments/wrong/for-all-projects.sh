# must miss: installed
pip install --user ./packages/tides-{{ version }}
