sbatch -Q -p debug -t 60 --wrap true; sbatch -Q -N 9 --wrap true; sbatch -Q -b now+1hour --wrap true; sbatch -Q --wrap 'exit 1'; sbatch -Q -d afterok:4 --wrap true; sbatch -Q --wrap 'kill -9 $$'; sleep 8
squeue -t all -S i -o '%i %T %R'
