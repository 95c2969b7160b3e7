scp summarise.slurm hpc:
rsync -av --exclude '*.tmp' readings/ hpc:/scratch/{{ user }}/{{ folder }}
mv inbox/week4.csv readings/
rsync -av --exclude '*.tmp' readings/ hpc:/scratch/{{ user }}/{{ folder }}
ssh hpc sbatch --wait summarise.slurm
scp hpc:summary.txt .
