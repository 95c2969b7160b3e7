sbatch --wrap 'for i in 1 2 3; do echo line $i; sleep 6; done'
sleep 9
cat slurm-1.out
mv slurm-1.out moved.out
while [ -n "$(squeue -h)" ]; do sleep 1; done
ls; cat moved.out
