sbatch --wrap 'sleep 6; echo first > file'
srun -d afterok:1 cat file
srun -Q --begin=now+3 echo later
