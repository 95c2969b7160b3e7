printf 'a 1\nb 2\na 3\nc 10\n' > d
awk '{s[$1]+=$2; n[$1]++} END {for (k in s) printf "%-3s %6.2f\n", k, s[k]/n[k]}' d | sort
awk 'NR==FNR {x[$1]; next} $1 in x {print FILENAME, FNR, $NF}' <(echo a) d
awk 'BEGIN {OFS="-"} {$1=$1; print} END {print NR}' d
awk '$2 > max {max=$2; l=$0} END {print l}' d
awk '!seen[$1]++' d; awk '{print > ($1 ".txt")}' d; cat a.txt
awk 'BEGIN {print 1e6, 1e-3, 100000000*100000, 0.1+0.2, 1/3, -7%3, index("hello","ll"), match("foo123",/[0-9]+/), RSTART, RLENGTH}'
awk 'BEGIN {while (("echo hi" | getline l) > 0) print l; printf "%5s|%-5s|%05d|%e|%c|%x\n","a","b",42,1234.5,65,255; exit 3}'; echo $?
awk -F'[ ,]+' '{print NF}' <<< 'a, b,c'; awk '{print $2 | "sort -rn"}' d
awk '/b/,/a/' d; awk 'END {print $0}' d; X=5 awk 'BEGIN {print ENVIRON["X"]}'
