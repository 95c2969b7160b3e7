for spec in '1;2' 1:5 1-5:2%2 '[1-3]' 01-03 1-3, 1-2-3; do
    id=$(sbatch --parsable -H --array="$spec" --wrap true) && squeue -h -j "$id" -o %i
done
