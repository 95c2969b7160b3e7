sbatch --dependency=afterok:$missing --wrap true; echo "status $?"
sbatch --dependency= -H --wrap true; echo "status $?"
sbatch --dependency=afterok --wrap true; echo "status $?"
sbatch --dependency=after_ok:2 --wrap true; echo "status $?"
sbatch --dependency=singleton:2 --wrap true; echo "status $?"
sbatch -H --wrap true
