# must miss: update
scp -r readings hpc:/scratch/{{ user }}/{{ folder }}
mv inbox/week4.csv readings/; scp readings/* hpc:/scratch/{{ user }}/{{ folder }}
