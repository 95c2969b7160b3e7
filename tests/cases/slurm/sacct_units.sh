sbatch -Q --wait --mem=2G -c 2 --wrap true
sbatch -Q --wait --mem-per-cpu=1536M -n 2 --wrap true
sleep 7
for units in '' --units=G --units=M --units=K --noconvert; do
    sacct -X -n -P -o reqmem,alloctres $units
done
