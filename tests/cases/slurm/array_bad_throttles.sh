for spec in 1-4%0 1-4%x 1-4% 0 3,3,1 '1, 2' -3 1-10:20; do
    id=$(sbatch --parsable --hold --array="$spec" --wrap true) && squeue -h -j "$id" -o "%i"
done
