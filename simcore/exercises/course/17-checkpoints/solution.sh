sed -i '/^srun/s/$/ --checkpoint-every {{ round(ideal) }} --resume/' longsim.slurm
sbatch --requeue --open-mode=append longsim.slurm
