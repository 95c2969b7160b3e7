for i in 1 2 3; do sbatch -Q --begin=now+1hour --wrap true; done
scancel 2
squeue -j 1,2,3 -h -o '%i %t'
squeue -j 2 -t all -h -o '%i %T'
squeue --jobs=1,77 -h -o %i
squeue -u student,alice -h -o %i
squeue --states=cancelled -h -o %i
squeue -p batch,nowhere -h -o %i
squeue -j 0; echo "status $?"
