sbatch --deadline=now+10minutes -t 30 --wrap true; echo "status $?"
sbatch --deadline=now+2hours -t 30 --wrap 'echo ran'; echo "status $?"
sbatch --deadline=2020-01-01 --wrap true; echo "status $?"
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-*.out
