declare -A n; while read -r u s; do ((n[$s]++)); done <<E
a DONE
b FAIL
c DONE
E
for k in "${!n[@]}"; do echo "$k=${n[$k]}"; done | sort; echo ${#n[@]} ${n[X]:-0}
