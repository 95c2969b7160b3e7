sbatch -Q -p gpu --gpus=2 --cpus-per-gpu=3 --mem-per-gpu=4G --wrap 'env | grep -E "GPU|CPUS_ON" | sort; sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sleep 3
cat slurm-1.out
squeue -o '%i %C %m %b %N'
scontrol show job 1 | grep -iE 'tres'
