sbatch -Q --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -d after:1+5 --wrap true
sbatch -Q -d afterok:1,singleton --wrap true
sbatch -Q --depend=afterany:1 -H --wrap true
sleep 4
squeue -S i -o '%i %T %r %E'
scontrol show job 2 | grep -E 'Reason|Eligible'
