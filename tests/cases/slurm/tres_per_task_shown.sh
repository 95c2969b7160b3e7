for o in --tres-per-task=cpu=2 --tres-per-task=cpu:2 --tres-per-task=gres/gpu:1 --tres-per-task=gres/gpu=1 --tres-per-task=gres/gpu=1,cpu=2 '--gpus-per-task=1 -c 2' '-c 2 --tres-per-task=gres/gpu:1' '-c 3 --tres-per-task=cpu=2' '--gpus-per-task=1'; do
    echo "[$o]"
    id=$(sbatch --parsable -W -p gpu -n 2 $o --wrap 'env | grep -E "PER_TASK|TRES" | sort') || continue
    cat slurm-$id.out
    scontrol show job $id | grep -E 'Tres|CPUs/Task'
    squeue -h -t all -j $id -O tres-per-task:40,cpus-per-task,tres-bind:40
done
