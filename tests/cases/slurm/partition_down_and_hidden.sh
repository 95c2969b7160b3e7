sinfo -s
for p in old closing secret wide; do sbatch -p $p --wrap 'sleep 100'; done
sbatch -p wide -N 2 --wrap 'sleep 100'
sleep 5
squeue -S i -o '%i %P %C %T %R'
squeue -a -h -S i -o %i
timeout 3 srun -p old hostname; echo "status $?"
