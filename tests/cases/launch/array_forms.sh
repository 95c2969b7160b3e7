for spec in 3,1,2 1-5,3-8 1-10:3%2 0 '[1-3]' 1-3%0 1, 01-03 '1 2' -1 1-3% 1000; do
    id=$(sbatch --parsable -H --array="$spec" --wrap true) && echo "$spec -> $(squeue -h -j $id -o %i)"
done
