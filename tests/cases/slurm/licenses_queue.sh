scontrol show licenses
for i in 1 2 3; do sbatch -L matlab --wrap 'echo $SLURM_JOB_LICENSES; sleep 100'; done
sbatch -L matlab:3 --wrap true; echo "status $?"
sbatch -L comsol --wrap true; echo "status $?"
sleep 5
squeue -S i -o '%i %W %T %R'
scontrol show lic matlab
scontrol show job 1 | grep -o 'Licenses.*'
cat slurm-1.out
