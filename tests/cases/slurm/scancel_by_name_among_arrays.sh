sbatch -Q -J sweep --array=1-4%2 --wrap 'sleep 100'
sbatch -Q -J single --wrap 'sleep 100'
sleep 5
scancel -n sweep
sleep 4
squeue -o '%j %T'
scancel -n 'sing*'
squeue -h -o %j
