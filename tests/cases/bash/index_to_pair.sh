sizes=(8 16 32); rates=(0.1 0.01)
for id in {0..5}; do echo "$id ${sizes[id / ${#rates[@]}]} ${rates[id % 2]}"; done
printf 'run_%03d\n' $(seq 9 11)
