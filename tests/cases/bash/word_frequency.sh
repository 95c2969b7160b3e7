declare -A n
for w in the cat and the dog and the bird; do n[$w]=$(( ${n[$w]:-0} + 1 )); done
for k in "${!n[@]}"; do echo "$k ${n[$k]}"; done
[[ -v n[cat] ]] && unset 'n[cat]'; declare -p n
