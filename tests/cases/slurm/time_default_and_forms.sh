for t in 90 1:30 1:30:00 1-0 0-2:5; do sbatch -H -Q -t $t --wrap true; done; sbatch -H -Q --wrap true; sbatch -H -Q -p debug --wrap true
squeue -S i -o '%i %P %l %L'
scancel -u $USER
