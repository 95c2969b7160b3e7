scratch=$(USER={{ user }}; echo {{ site.scratch }})
scp summarise.slurm hpc:
rsync -av --exclude '*.tmp' readings/ hpc:$scratch/{{ folder }}
mv inbox/week4.csv readings/
rsync -av --exclude '*.tmp' readings/ hpc:$scratch/{{ folder }}
ssh hpc sbatch --wait summarise.slurm
scp hpc:summary.txt .
