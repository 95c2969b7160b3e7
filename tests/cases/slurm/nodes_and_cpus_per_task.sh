for options in '-N 2 -c 4' '-N 2 -n 2 -c 4' '-N 1 -n 2 -c 4' '-n 2 -c 4'; do
    sbatch -Q --wait -o out.txt $options --wrap 'echo "$SLURM_JOB_NODELIST $SLURM_JOB_CPUS_PER_NODE"' && cat out.txt
    sleep 2
done
