sbatch --array=1-3 --hold --wrap 'sleep 60'
scontrol release 1_2
sleep 5
squeue -o '%i %T %r'
scancel 1_3
squeue -r -o '%i %T'
scancel 1
