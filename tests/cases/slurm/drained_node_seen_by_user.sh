sinfo
sinfo -R
sinfo -d
sbatch -p debug -N 2 --wrap true
sbatch -w node05 --wrap true
sleep 6
squeue -S i
timeout 4 srun -w node02 hostname; echo "status $?"
