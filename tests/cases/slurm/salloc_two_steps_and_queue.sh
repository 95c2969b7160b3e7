salloc -N 2 -n 4 -J work bash -c 'srun -N 1 -n 1 hostname; srun -n 8 hostname; squeue -o "%j %T %D %C"; sbatch --wrap true' 2>&1 | grep -v revoked
sleep 7
sacct -X -o jobid,jobname,alloccpus,state
