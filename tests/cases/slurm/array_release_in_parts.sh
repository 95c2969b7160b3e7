sbatch -Q -H --array=1-5 --wrap 'sleep 100'
scontrol release '1_[1-2]'
sleep 6
squeue -S i -o '%i %T %r'
scancel -t PD 1
sleep 2
squeue -h -S i -o %i
