"""The formats in a `.git` folder. Nothing here knows of a lab."""
