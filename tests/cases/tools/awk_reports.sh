printf 'user,cpus,secs\nann,4,3600\nbob,8,1800\nann,2,7200\n' > use.csv
awk -F, 'NR>1 {h[$1]+=$2*$3/3600} END {for (u in h) printf "%-5s %5.1f\n", u, h[u]}' use.csv | sort
awk -F, 'NR>1 {print $2 > ($1 ".txt")}' use.csv; awk -F, 'NR>1 {print $3 >> ($1 ".txt")}' use.csv; head ann.txt bob.txt
awk 'BEGIN {printf "%02d:%02d\n", 3725/60, 3725%60}'; awk 'NR==FNR {a[$1]; next} !($1 in a)' bob.txt ann.txt
