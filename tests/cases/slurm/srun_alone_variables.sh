v() { srun "$@" bash -c '[ $SLURM_PROCID = 0 ] && env | grep -E "^SLURM_(NTASKS|NPROCS|MEM|CPUS_PER|TRES|GPUS|DISTR|NNODES)" | sort | xargs; true'; }
v; v -N 2; v -n 3; v -c 2; v --ntasks-per-node=2; v -p gpu -G 1; v -p gpu --gres=gpu:1 --mem-per-gpu=1G; v --exclusive
