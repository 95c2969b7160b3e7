for o in --exclusive '--exclusive -N 1' '--exclusive -n 1' '--exclusive -n 2' '--exclusive -c 2' '--exclusive -N 2 --ntasks-per-node=2' '--exact -n 2' '--exclusive --whole -n 2'; do
    echo "[$o]" $(srun -Q $o printenv SLURM_CPUS_ON_NODE SLURM_JOB_CPUS_PER_NODE)
done
sbatch -Q -W --wrap true
sstat -j 9 -o jobid; sstat -j 99 -o jobid; sstat -j 9.0 -o jobid
