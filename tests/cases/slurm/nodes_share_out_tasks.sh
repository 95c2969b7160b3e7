for shape in '-N 2-4 -n 9' '-N 1-3 -n 6' '-n 5 --ntasks-per-node=4' '-p gpu -G 3 -n 6' '-p gpu -G 4 -n 6'; do
    sbatch -Q -W -o out $shape --wrap 'echo $SLURM_JOB_CPUS_PER_NODE $SLURM_TASKS_PER_NODE'
    echo "$shape: $(cat out)"
done
