sbatch --test-only -p closed --wrap true
sbatch --test-only -p off --wrap true
