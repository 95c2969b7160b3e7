for n in a b; do declare "count_$n=$((++i))"; done; v=count_b; echo ${!v}; eval "$v=9"; echo $count_b; read "$v" <<< 7; echo $count_b; (( $v += 1 )); echo $count_b
arr=(x y); r='arr[@]'; echo "${!r}"; [ -z "${nope+x}" ] && echo unset; e=; [ -n "${e+x}" ] && echo set
