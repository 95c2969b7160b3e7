fill() { local -n out=$1; out=(x "y z"); out+=(w); }
fill list; declare -p list
declare -A seen; count() { local -n table=$1; (( table[$2]++ )); }
count seen a; count seen a; count seen b; echo "${seen[a]} ${seen[b]}"
declare -n ref=list; echo "${!ref} ${#ref[@]}"; unset -n ref; echo "${list[1]}"
