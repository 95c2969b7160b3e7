sbatch -Q -H --nice=50 --comment="first try" --no-requeue --contiguous --tmp=0 --wrap true
scontrol show job 1 | grep -oE 'Nice=[0-9]+|Comment=.*|Requeue=.|Contiguous=.'
sbatch -L matlab:2 --wrap true; echo "status $?"
sbatch --reservation=course --wrap true; echo "status $?"
sbatch --nice=-10 --wrap true; echo "status $?"
sbatch -M other --wrap true; echo "status $?"
sbatch --version
