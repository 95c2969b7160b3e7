for size in 1T 8000 8001 7G 1024K 0 1K 7999M; do
    id=$(sbatch --parsable --mem=$size --wrap true 2> /dev/null) && echo "$size -> $(squeue -h -t all -j "$id" -o %m)"
done
sbatch --mem-per-cpu=2GiB --wrap true; echo "status $?"
sbatch --mem=-1 --wrap true; echo "status $?"
