sbatch -p debug -N 2 --exclusive --wrap 'sleep 8'
sleep 3
salloc -p debug -I true 2>&1 | grep -v revoked
salloc -p debug srun hostname 2>&1 | grep -v revoked
