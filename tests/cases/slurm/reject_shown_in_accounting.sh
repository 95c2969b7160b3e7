sbatch --mem=64G -J greedy --wrap true
sbatch -J fine --wrap true
sbatch -p gpu -c 16 -J wide --wrap true
while [ -n "$(squeue -h)" ]; do sleep 1; done
sleep 7
sacct
