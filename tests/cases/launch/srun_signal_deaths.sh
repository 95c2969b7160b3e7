srun -n 2 bash -c 'kill -SEGV $$'; echo "status $?"
sleep 2
srun bash -c 'kill -ABRT $$' 2>&1 | sed 's/ (core dumped)//'
sleep 2
srun bash -c 'kill -USR2 $$'; echo "status $?"
sleep 2
srun bash -c 'exit 137'; echo "status $?"
sleep 7
sacct -X -b
