release() {
  mkdir -p packages/tides-$1
  printf '[project]\nname = "tides"\nversion = "%s"\n' $1 > packages/tides-$1/pyproject.toml
  printf 'import math\n\n\ndef %s(hour):\n    return 2 * math.cos(hour / 1.977)\n' $2 > packages/tides-$1/tides.py
}
release {{ version }} height
release 2.0 water_level
