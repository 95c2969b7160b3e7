sbatch -Q -J same -H --wrap true
sbatch -Q -J same -d singleton --wrap 'echo second'
sbatch -Q -J Same -d singleton --wrap 'sleep 100'
sleep 5
squeue -S i -o '%i %j %T %r'
scancel 1
sleep 6
cat slurm-2.out
