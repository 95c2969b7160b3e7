sbatch -Q -p debug -J first --array=1-3 -c 4 --wrap 'sleep 100'
sleep 3
sbatch -Q -p debug -J second --array=1-3 -c 4 --wrap 'sleep 100'
sleep 6
squeue -S i
squeue -r -t PD -S i -o '%i %j %r'
sprio -h -o %i
