for n in 1 2 4 8 16; do echo "cores=$n time=$(echo "scale=2; 120/$n + 3" | bc)"; done > runs.log
sed -E 's/cores=([0-9]+) time=/\1,/' runs.log > runs.csv
base=$(head -1 runs.csv | cut -d, -f2)
{ echo "cores,time,speedup"; awk -F, -v b="$base" '{printf "%d,%s,%.2f\n",$1,$2,b/$2}' runs.csv; } | column -t -s,
sort -t, -k2,2n runs.csv | head -n 2
