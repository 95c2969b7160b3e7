sbatch --mem=0 --wrap 'sleep 60'
sbatch -w node01 --wrap 'sleep 60'
sleep 5
squeue -o '%i %t %m %R'
scontrol show node node01 | grep -o 'AllocMem=[0-9]*'
scancel 1 2
