sbatch -Q -W -t 2 --signal=B:USR1@100 --wrap 'trap "echo saving; exit 0" USR1; sleep 200 & wait'; cat slurm-1.out; sleep 7; sacct -X -b
