for n in 1 2 4; do mkdir -p run_$n; printf 'start\nreal\t0m%d.%03ds\n' $((12/n)) $((n*7)) > run_$n/log; done
grep real run_*/log; grep -h real run_*/log | sed -E 's/.*m([0-9.]+)s/\1/' | paste <(ls -d run_* | cut -d_ -f2) - | tee t
awk 'NR==1 {b=$2} {printf "%2d %6.2f %5.1f%%\n", $1, b/$2, 100*b/$2/$1}' t; sort -g -k2 t | head -1
