a=([3]=c [1]=a); a+=(d); a[-1]+=x; echo "${!a[@]}" "${a[@]}" ${#a[@]}; unset 'a[1]'; echo "${a[@]:1}" "$a|"; b=("${a[@]}"); declare -p b
IFS=,; echo "${a[*]}"; unset IFS; s=one; s[1]=two; echo ${s[@]}; declare -A m; m[a b]=1; ((m[k]++)); ((m[k]+=2)); [[ -v m[k] ]] && echo ${m[k]}; for k in "${!m[@]}"; do echo "$k"; done | sort
c=({1..3} "x y" $(echo p q)); printf '[%s]' "${c[@]}" "${c[@]: -2:1}"; echo; i=1; echo ${c[i+1]} ${c[$((i*3))]:0:1}; declare -A o=([z]=1 [a]=2 [m]=3 [job]=4); echo "${!o[@]}"
