srun -n 0 hostname; echo "status $?"
srun -t abc hostname; echo "status $?"
srun -c 9 hostname; echo "status $?"
srun -w nowhere hostname; echo "status $?"
srun -A other hostname; echo "status $?"
srun -C sparc hostname; echo "status $?"
srun -N 1 -w node01,node02 hostname; echo "status $?"
srun "echo hello"; echo "status $?" 2>&1
