sbatch --wrap 'sleep 60'
sbatch --wrap 'sleep 60'
sbatch -d afterok:1:2 --wrap true
sleep 4
scontrol show job 3 | grep -o 'JobState.*'
scancel 1
sleep 4
squeue -j 3 -o '%i %r %E'
scancel -u $USER
