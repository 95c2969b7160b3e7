sbatch -Q --array=1-6 -c 3 -p debug --wrap 'sleep 100'
sleep 6
squeue -S i -o '%i %C %T %R'
sinfo -p debug -o '%n %C'
