# must miss: result
scp summarise.slurm hpc:; rsync -a inbox/ readings/ hpc:/scratch/{{ user }}/{{ folder }}
ssh hpc sbatch --wait summarise.slurm; echo '4 weeks summarised' > summary.txt
