newer() { local IFS=.; local -a a=($1) b=($2); local i; for i in 0 1 2; do (( ${a[i]:-0} != ${b[i]:-0} )) && { (( ${a[i]:-0} > ${b[i]:-0} )); return; }; done; return 1; }
newer 3.11 3.9.7 && echo yes; newer 2.0 2.0.0 || echo no
