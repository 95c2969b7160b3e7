sbatch -Q -N 5 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -N 2-6 --wrap 'echo $SLURM_JOB_NUM_NODES; sleep 100'
sleep 3
sbatch -Q -N 4-6 --wrap true
sleep 6
cat slurm-2.out
squeue -S i -o '%i %T %D %R'
