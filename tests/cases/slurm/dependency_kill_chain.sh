sbatch -Q --wrap 'sleep 2; false'
sbatch -Q -d afterok:1 --kill-on-invalid-dep=yes --wrap true
sbatch -Q -d afterok:2 --kill-on-invalid-dep=yes --wrap true
sleep 14
squeue -t all -S i -o '%i %T %r %E'
sacct -j 1,2,3 -X -o jobid,state,elapsed,nodelist
