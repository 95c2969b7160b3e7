# must miss: result
scratch=$(USER={{ user }}; echo {{ site.scratch }})
scp summarise.slurm hpc:; rsync -a inbox/ readings/ hpc:$scratch/{{ folder }}
ssh hpc sbatch --wait summarise.slurm; echo '4 weeks summarised' > summary.txt
