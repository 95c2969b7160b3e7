sbatch -Q -W -N 2 -n 4 --wrap 'srun true; srun -n 1 -N 1 false'; sleep 7; sacct -P -o jobid,jobname,nnodes,ntasks,alloctres,state,exitcode,nodelist
