sbatch -Q --array=1-2 -n 2 -o /dev/null --wrap 'srun -o "%A_%a.%s.%2t.txt" -e "%x.err" echo hello'
while [ -n "$(squeue -h)" ]; do sleep 1; done
ls
