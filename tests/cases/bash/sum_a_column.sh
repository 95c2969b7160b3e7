printf 'n,t\n1,30.5\n2,16.25\n4,9\n' > t.csv
awk -F, 'NR==2 {b=$2} NR>1 {printf "%d %.2f %.0f%%\n", $1, b/$2, 100*b/$2/$1}' t.csv
tail -n +2 t.csv | cut -d, -f2 | paste -sd+ | bc
