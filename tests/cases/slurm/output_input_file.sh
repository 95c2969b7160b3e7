seq 3 > numbers.txt
sbatch -Q --wait -i numbers.txt -o sum.txt --wrap 'paste -s -d +'
cat sum.txt
sbatch --wait -i missing.txt --wrap cat; echo "status $?"
ls
sbatch -Q --wait -o '~/home.txt' --wrap true; echo "status $?"
