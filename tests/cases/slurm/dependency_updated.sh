sbatch -Q -H --wrap true
sbatch -Q -H --wrap true
sbatch -Q -d afterok:1 --wrap true
scontrol update JobId=3 Dependency=afterany:2; echo "status $?"
scontrol show job 3 | grep -o 'Dependency=.*'
scontrol update JobId=2 Dependency=afterok:3; echo "status $?"
scontrol update JobId=3 Dependency=afterok:3; echo "status $?"
squeue -h -S i -o '%i %E'
