for i in $(seq 12); do sbatch -Q -p debug -J "run$i" --wrap 'sleep 100'; done
sleep 7
squeue -S i -o '%.3i %.6j %.2t %R'
