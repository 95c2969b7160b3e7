sbatch --prefer=amd --wrap 'sleep 100'
sbatch -C amd -N 4 -n 12 --ntasks-per-node=3 --wrap 'sleep 100'
sleep 4
sbatch -H --prefer=amd -c 4 --wrap 'sleep 100'
scontrol show job 3 | grep -E 'Features|Prefer'
scontrol release 3
sleep 5
squeue -S i -o '%i %T %f %N'
