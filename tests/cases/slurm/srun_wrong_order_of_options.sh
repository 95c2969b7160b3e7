srun -n2 -N1 -l printenv SLURM_LOCALID | sort
sleep 2
srun --ntasks 2 -- echo -n x; echo
sleep 2
srun -n hostname; echo "status $?"
srun -p hostname; echo "status $?"
srun -N 2 -w node01,node02,node03 hostname 2>&1 | sort
srun --wrap hostname; echo "status $?"
