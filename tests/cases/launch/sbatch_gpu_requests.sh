show='echo "$SLURM_JOB_NODELIST cpus=$SLURM_JOB_CPUS_PER_NODE gpus=$SLURM_JOB_GPUS $SLURM_GPUS/$SLURM_GPUS_PER_NODE/$SLURM_GPUS_PER_TASK tasks=$SLURM_TASKS_PER_NODE"'
for options in '-G 4' '-N 2 --gpus-per-node=1' '-n 2 --gpus-per-task=1' '--gpus=2 --cpus-per-gpu=3' '-G 1 --mem-per-gpu=4G'; do
    sbatch -Q -W -p gpu -o out $options --wrap "$show"
    cat out
done
