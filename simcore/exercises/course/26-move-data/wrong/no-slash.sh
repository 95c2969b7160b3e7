# must miss: readings
scratch=$(USER={{ user }}; echo {{ site.scratch }})
rsync -av --exclude '*.tmp' readings hpc:$scratch/{{ folder }}
