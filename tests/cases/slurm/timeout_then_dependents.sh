sbatch -Q -t 1 --wrap 'while true; do sleep 5; done'
sbatch -Q -J next -d afterany:1 --wrap 'sacct -n -X -j 1 -o jobid; echo continued'
sbatch -Q -J ok -d afterok:1 --wrap true
while [ -n "$(squeue -h -n wrap,next)" ]; do sleep 1; done
cat slurm-1.out slurm-2.out
squeue -t all -S i -o '%i %T %R'
