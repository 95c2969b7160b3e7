sbatch -Q --wrap 'srun sleep 100'
sleep 5
scancel -s STOP 1; echo "status $?"
sleep 2
squeue -h -o '%i %t %T'
scancel -s CONT 1; echo "status $?"
sleep 2
squeue -h -o '%i %t %T'
