# must miss: update
scratch=$(USER={{ user }}; echo {{ site.scratch }})
scp -r readings hpc:$scratch/{{ folder }}
mv inbox/week4.csv readings/; scp readings/* hpc:$scratch/{{ folder }}
