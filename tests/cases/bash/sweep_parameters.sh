sizes=(16 32 64); rates=(0.1 0.01)
for id in {0..5}; do
  printf 'task %02d: size=%-3s rate=%s\n' "$id" "${sizes[id / ${#rates[@]}]}" "${rates[$((id % 2))]}"
done
echo "${sizes[@]/#/-n}" "${sizes[-1]}" "${!rates[*]}" "${#sizes[1]}"
