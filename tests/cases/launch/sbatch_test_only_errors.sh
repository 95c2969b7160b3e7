sbatch --test-only -p nowhere --wrap true; echo "status $?"
sbatch --test-only --mem=50G --wrap true; echo "status $?"
sbatch --test-only -t 9-0 --wrap true; echo "status $?"
sbatch --test-only -A other --wrap true; echo "status $?"
srun --test-only -N 2 hostname
