sbatch -Q -H --wrap true
sbatch -Q -H -a 1-3 --wrap true
for d in 1 afterany:1:2 afterok:2_1 after:1+5 afterok:1,singleton AFTEROK:1 afterok=1 afterok:1, 'afterok: 1' afterok afterok:x; do
    id=$(sbatch --parsable -d "$d" --wrap true) && echo "$d -> $(squeue -h -j $id -o %E)"
done
