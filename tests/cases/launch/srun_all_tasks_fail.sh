srun -n 4 bash -c 'exit 2'; echo "status $?"
sleep 2
srun -N 2 false 2>&1 | sort
sleep 7
sacct -b
