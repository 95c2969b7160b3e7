sbatch -Q --array=1-3%1 -o 'all-%A.txt' --wrap 'echo "task $SLURM_ARRAY_TASK_ID"'
sbatch -Q --array=1-2 -o 'own-%j.txt' -H --wrap true
while [ -n "$(squeue -h -j 1)" ]; do sleep 1; done
cat all-1.txt
scontrol show job 2 | grep StdOut
