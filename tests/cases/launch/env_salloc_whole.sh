salloc -Q -N 2 --ntasks-per-node=2 --mem-per-cpu=100 -t 5 -J mine env 2>&1 | grep ^SLURM | sort
