for name in a b c d; do sbatch -Q -H -J $name --wrap true; done
scancel 1,2
squeue -h -S i -o %j
scancel -n c 4; echo "status $?"
squeue -h -S i -o %j
scancel --jobname=d
scancel -A class -t pd
squeue -h
