a=(5 3 9 1 7)
for ((i = 0; i < ${#a[@]}; i++)); do
  for ((j = 0; j < ${#a[@]} - i - 1; j++)); do
    if (( a[j] > a[j+1] )); then t=${a[j]}; a[j]=${a[j+1]}; a[j+1]=$t; fi
  done
done
echo "${a[*]}"; unset 'a[1]'; a[10]=z; echo "${!a[@]} / ${a[@]:2:2} / ${a[@]: -1}"
