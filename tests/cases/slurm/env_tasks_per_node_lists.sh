for options in '-n 9' '-N 3 -n 5' '-n 5 -c 2' '-p gpu -n 11'; do
    sbatch -Q --wait -o env.txt $options --wrap 'echo "$SLURM_TASKS_PER_NODE $SLURM_JOB_CPUS_PER_NODE $SLURM_JOB_NODELIST"'
    echo "[$options] $(cat env.txt)"
    sleep 2
done
