sbatch -Q -n 2 --wrap 'srun false; srun -n 1 no_such_program; srun bash -c "kill -SEGV \$\$"; exit 0'
while [ -n "$(squeue -h)" ]; do sleep 1; done
sleep 7
sacct -o jobid,jobname,state,exitcode,derivedexitcode
