sbatch --quiet align.slurm
sbatch --quiet --job-name=learn --partition={{ site.gpu_partition }} --gres=gpu:1 --time=5:00:00 --wrap learn
