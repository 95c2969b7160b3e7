sbatch -Q -p debug -N 2 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p debug --wrap 'echo "$SLURM_JOB_PARTITION $SLURM_JOB_NAME"; sleep 100'
sleep 3
scontrol update jobid=2 partition=batch jobname=moved
sleep 6
squeue -j 2 -o '%i %P %j %T %l %N'
cat slurm-2.out
