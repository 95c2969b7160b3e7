srun -n 1 -c 2 --mem=1G -J probe env | grep ^SLURM | grep -vE 'PRIO|PORT|IPADDR|COMM_HOST' | sort
