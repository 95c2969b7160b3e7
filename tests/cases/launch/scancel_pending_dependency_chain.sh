a=$(sbatch --parsable --wrap 'sleep 100')
b=$(sbatch --parsable -d afterok:$a --wrap true)
c=$(sbatch --parsable -d afterany:$b --wrap 'echo cleanup')
sleep 3
scancel $b
sleep 6
cat slurm-$c.out
squeue -h -o %i | xargs scancel
scancel $a $a 55; echo "status $?"
scancel -u student -t RUNNING; echo "status $?"
scancel all; echo "status $?"
scancel -j 1; echo "status $?"
