t1=120.5; t8=17.25; s=$(echo "scale=2; $t1 / $t8" | bc); printf 'speedup %.1f\n' "$s"
if (( $(echo "$s > 6" | bc -l) )); then echo good; fi
bash -c 'echo $((120.5 / 8))'; bash -c '[ 1.5 -gt 1 ]'
