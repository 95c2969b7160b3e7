sed -i '/^srun/s/$/ --checkpoint-every {{ 40 + hours }} --resume/' longsim.slurm
sbatch --requeue --open-mode=append longsim.slurm
