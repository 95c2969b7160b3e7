sbatch -n 2 --mem=1G : -N 2 -c 2 --wrap 'srun --het-group=0,1 -l hostname | sort'
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-1.out
sleep 7
sacct -o jobid,jobidraw,alloccpus,nodelist,state
