srun -N 2 -x node01 hostname | sort
sleep 2
srun -N 2-3 hostname | sort
sleep 2
srun -p gpu -N 2 -n 3 -c 4 hostname | sort
sleep 2
srun -C amd -n 8 hostname | sort | uniq -c
sleep 2
srun -w 'node[02-03]' -n 3 -l hostname | sort
