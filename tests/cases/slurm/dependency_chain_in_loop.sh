previous=$(sbatch --parsable -J step0 --wrap 'sleep 100')
for i in 1 2 3; do
    previous=$(sbatch --parsable -J step$i --dependency=afterany:$previous --wrap 'sleep 100')
done
sleep 4
squeue -o '%.4i %.8j %.10T %.25E %R'
scancel 1
sleep 6
squeue -o '%.4i %.8j %.10T %.25E %R'
