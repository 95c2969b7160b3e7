v() { sbatch -Q -W -o out "$@" --wrap 'env | grep -E "^SLURM_(NTASKS|NPROCS|MEM|CPUS_PER|TRES|GPUS|TASKS_PER)" | sort | xargs'; cat out; }
v; v -N 2; v --ntasks-per-node=2; v -N 2 -c 2; v -p gpu --gpus-per-task=1 -n 2; v -p gpu -G 2 --ntasks-per-gpu=2; v --exclusive --mem=0
