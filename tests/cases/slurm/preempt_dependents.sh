sbatch -q low -w node01 --exclusive --wrap 'srun sleep 200'
sbatch -d afterok:1 --wrap 'echo ok'
sbatch -d afternotok:1 --wrap 'echo not ok'
sleep 5
salloc -q high -w node01 true 2>&1 | grep -v revoked
sleep 10
squeue -S i -o '%.5i %.10P %.8q %.10T %R'
cat slurm-3.out
sort slurm-1.out
sacct -j 1 -o jobid,state,exitcode
