sbatch -Q --wait -N 3 --wrap 'hostname; srun hostname | sort'
cat slurm-1.out
sleep 7
sacct -o jobid,nnodes,ntasks,ncpus,nodelist,reqtres%35
