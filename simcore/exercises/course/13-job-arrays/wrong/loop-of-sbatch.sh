# must miss: once
for book in books/*.txt; do sbatch -Q -t 15 --mem=6G --wrap "./count $book"; done
