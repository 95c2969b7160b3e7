a=$(sbatch --parsable -J first --wrap 'sleep 100')
b=$(sbatch --parsable -J second -d afterok:$a --wrap true)
c=$(sbatch --parsable -J third -d afterok:$b --wrap true)
sbatch -Q -J fourth -d afterany:$b:$c --wrap true
sleep 5
squeue
squeue --start
scancel $a
sleep 6
squeue -o '%i %r %E'
