sbatch -v -H -n 2 -t 5 --wrap true 2>&1 | grep -E 'ntasks|time|Submitted'
sbatch -Q --parsable -H --wrap true
sbatch --parsable -M batchlab -H --wrap true
squeue -M batchlab -h -o %i -S i
