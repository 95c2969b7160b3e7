sbatch -Q --wait --wrap true
sbatch -Q --wait --wrap false
sleep 2
sbatch -d afterok:1 --wrap 'echo after good'; echo "status $?"
sbatch -d afterok:2 --wrap 'echo after bad'; echo "status $?"
sbatch -d afternotok:1 --wrap 'echo not after good'; echo "status $?"
sleep 6
squeue -S i -o '%i %T %r %E'
cat slurm-*.out
