"""rsync. Only `command` knows of processes: the rest works on `Files` and on plain data."""
