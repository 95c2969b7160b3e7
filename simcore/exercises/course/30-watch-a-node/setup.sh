sbatch --quiet align.slurm
sbatch --quiet --job-name=learn --partition=gpu --gres=gpu:1 --time=5:00:00 --wrap learn
