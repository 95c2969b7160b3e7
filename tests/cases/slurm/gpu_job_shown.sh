sbatch -Q -p gpu -N 2 --ntasks-per-node=2 --gpus-per-task=1 --wrap 'env | grep -E "GPU|NTASKS" | sort; sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sleep 2
cat slurm-1.out
scontrol show job 1 | grep -E 'Tres|TRES|NumNodes|Socks'
