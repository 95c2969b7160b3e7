for options in '-n 2 -c 3' '-n 4 -c 4' '-N 2 -c 4' '-n 3 --mem-per-cpu=4000' '-N 2 --exclusive'; do
    echo "$options: $(srun -l $options bash -c 'echo $SLURMD_NODENAME:$SLURM_CPUS_ON_NODE' | sort | paste -s -d ' ')"
    sleep 2
done
