sbatch -Q --wait --mem=500 --wrap 'srun --mem=400 echo fits; srun --mem=600 echo no; echo "status $?"'
cat slurm-1.out
sbatch -p gpu --mem=31G --test-only --wrap true
sbatch -p gpu --mem=32G --test-only --wrap true; echo "status $?"
