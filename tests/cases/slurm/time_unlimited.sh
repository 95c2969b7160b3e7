for limit in 0 UNLIMITED infinite -1 1-25:00:00 365-0 00:00:30 1: 2-; do
    id=$(sbatch --parsable --hold --time=$limit --wrap true) && echo "$limit -> $(squeue -h -j "$id" -o '%l %L')"
done
