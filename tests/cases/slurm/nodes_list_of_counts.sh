sbatch -N 2,4,8 --exclusive --wrap 'echo $SLURM_JOB_NUM_NODES; sleep 6'
sleep 3
squeue -o '%i %D %N'
while [ -n "$(squeue -h)" ]; do sleep 1; done
sbatch -N 3 --exclusive --wrap 'sleep 100'
sleep 3
sbatch -N 2,4,8 --exclusive --wrap 'srun hostname | sort; sleep 100'
sleep 3
sbatch -N 2-8:2 --exclusive --wrap 'sleep 100'
sbatch -N 1,3 --exclusive --wrap 'sleep 100'
sbatch -H -N 4,2 --wrap true
sbatch -H -N 1-2,5 --wrap true
sbatch -H -N 2,4,16 --wrap true
sbatch -H -N 2,4,8 -n 4 --wrap true
sleep 5
squeue -S i -o '%i %T %D %R'
scontrol show job | grep -o 'NumNodes=[^ ]*'
cat slurm-3.out
srun -p gpu -N 1,3 hostname
