q=(a b c); while ((${#q[@]})); do h=${q[0]}; q=("${q[@]:1}"); [[ $h == a ]] && q+=(d); echo -n $h; done; echo
s=(1 2 3); unset 's[-1]'; echo "${s[@]}"; [[ " ${s[*]} " =~ " 2 " ]] && echo has; printf -v j '%s,' "${s[@]}"; echo "${j%,}"
readarray -t sorted < <(printf '%s\n' pear fig apple | sort); echo "${sorted[@]^}"; echo "${sorted[@]/%/.txt}"
