# must miss: second
for n in {{ first_nodes }} {{ second_nodes }}; do sbatch -N $n -t 11:00:00 --wrap './myprogram & sleep 10h'; done
answer first 10h; answer second 20h
