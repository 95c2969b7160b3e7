for o in --hint=nomultithread --threads-per-core=1 --hint=compute_bound; do
    echo "[$o]"
    srun $o true
    sbatch -Q -W -o log $o --wrap 'env | grep -E "HINT|THREADS" | sort; srun true; srun --threads-per-core=1 true'; cat log
    salloc -Q $o bash -c 'env | grep -E "HINT|THREADS" | sort; srun true'
done
