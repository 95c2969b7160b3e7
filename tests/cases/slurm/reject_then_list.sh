sbatch -c 12 --wrap true 2> /dev/null
sbatch -C arm --wrap true 2> /dev/null
sbatch -A physics --wrap true 2> /dev/null
sbatch --array=1-5000 --wrap true 2> /dev/null
sbatch --gres=fpga --wrap true 2> /dev/null
sbatch --nice=-1 --wrap true 2> /dev/null
sbatch -w node99 --wrap true 2> /dev/null
sbatch -H --wrap true
squeue -t all -S i -o '%i %T %r'
