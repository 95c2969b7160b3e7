sbatch -w node01 -n 8 --wrap 'echo $SLURM_JOB_NODELIST'; echo "status $?"
sbatch -w node03 -N 1 -n 8 --wrap true; echo "status $?"
sbatch -x 'node[01-07]' -N 2 --wrap true; echo "status $?"
sleep 5
squeue -o '%i %r'
cat slurm-1.out
