printf 'id,part,secs\n3,gpu,50\n1,cpu,200\n2,cpu,30\n10,gpu,50\n' > t.csv
{ head -1 t.csv; tail -n +2 t.csv | sort -t, -k2,2 -k3,3nr -k1,1n; }; tail -n +2 t.csv | sort -t, -u -k2,2
cut -d, -f2 t.csv | sort | uniq -c | sort -rn; sort -n t.csv | sort -C -n && echo sorted; sort -t$'\t' -k2 <<<$'a\tz\nb\ty'
printf '01:10\n00:59\n' | sort -t: -k1,1n -k2,2n; sort -m <(seq 1 2 5) <(seq 2 2 6) | paste -s; cut -d, -f2 t.csv | uniq --group
