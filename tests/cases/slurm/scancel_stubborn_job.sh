sbatch --wrap 'trap "" TERM; sleep 100'
sleep 4
scancel 1
sleep 4
squeue -o '%i %t %T %R'
sinfo -h -n node01 -p batch -o %T
scancel 1; echo "status $?"
while [ -n "$(squeue -h)" ]; do sleep 1; done
sleep 7
sacct -b
