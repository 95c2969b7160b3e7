sbatch --reservation=both --wrap true; echo "status $?"
sbatch --reservation=mine --wrap true; echo "status $?"
