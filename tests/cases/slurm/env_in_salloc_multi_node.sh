salloc -Q -N 2 --ntasks-per-node=2 -t 5 env 2> /dev/null | grep ^SLURM | sort
