printf '3\n1\n2\n' > numbers.txt
sbatch -W -i numbers.txt -o sorted.txt --wrap 'sort -n'
cat sorted.txt
sbatch -W -o empty.txt --wrap 'wc -l'
cat empty.txt
