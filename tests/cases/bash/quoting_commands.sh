cmd=(printf '%s|' "a b" 'c*'); "${cmd[@]}"; echo; s="${cmd[*]}"; $s; echo; q=$(printf '%q ' "${cmd[@]}"); echo "$q"; eval "$q"; echo
echo 'it'\''s' "say \"hi\"" \$HOME "\$x \\ \q" a\ b '#' a#b; echo "${cmd[@]@Q}"
