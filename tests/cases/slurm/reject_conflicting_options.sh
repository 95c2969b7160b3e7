sbatch -p gpu --gpus=1 --mem=1G --mem-per-gpu=1G --wrap true; echo "status $?"
sbatch -Q -v --wrap true 2>&1 | tail -n 1
sbatch -p gpu -G 1 -c 2 --cpus-per-gpu=2 --wrap true; echo "status $?"
sbatch -N 2 -w node01 -x 'node[02-08]' --wrap true; echo "status $?"
sbatch --array=1-2 : -n 1 --wrap true; echo "status $?"
