# must miss: readings
rsync -av --exclude '*.tmp' readings hpc:/scratch/{{ user }}/{{ folder }}
