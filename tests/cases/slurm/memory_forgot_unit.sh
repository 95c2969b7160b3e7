sbatch -Q --mem=4 --wrap 'echo $SLURM_MEM_PER_NODE; sleep 100'
sbatch -Q --mem-per-cpu=2 -n 2 -w node02 --wrap 'echo $SLURM_MEM_PER_CPU; sleep 100'
sleep 9
cat slurm-1.out slurm-2.out
squeue -S i -o '%i %m'
sacct -X -o jobid,reqmem
