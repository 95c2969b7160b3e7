sbatch --time=2h --wrap true; sbatch --mem=10GB --wrap true; sbatch -N 20 --wrap true; sbatch -p GPU --wrap true; sbatch --ntasks=64 --wrap true; sbatch nothing.sh; sleep 4; squeue -o '%i %R' -S i
