# must miss: spared
answer error {{ code }}
scancel -u $USER
