for job in '-n 1 -c 2' '-n 2 -c 2' '-n 2' '-N 2 -n 2 -c 2' '-N 2 -n 4'; do
    echo "[$job]"
    sbatch -Q -W -o log $job --wrap 'for o in "-c 4" "-n 1 -c 4" "-n 1 -c 3" "-N 1 -n 1 -c 8"; do echo "$o"; timeout 4 srun $o printenv SLURM_CPUS_ON_NODE; echo "status $?"; done'
    cat log
done
