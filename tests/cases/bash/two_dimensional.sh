declare -A g; for r in 0 1; do for c in 0 1 2; do g[$r,$c]=$((r * 3 + c)); done; done; sum=0; for k in "${!g[@]}"; do ((sum += g[$k])); done; echo $sum ${g[1,2]} ${#g[@]}
declare -A opt=([small]="-N 1" ["very big"]="-N 64"); for k in "${!opt[@]}"; do printf '%s=%s\n' "$k" "${opt[$k]}"; done | sort; echo "${opt[none]:-default}" "${opt[small]+has}"
