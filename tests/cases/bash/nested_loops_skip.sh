for i in 1 2 3; do for j in a b c; do [[ $j == b ]] && continue; (( i == 3 )) && break 2; echo -n "$i$j "; done; done; echo
i=10; while (( i > 0 )); do echo -n "$i,"; ((i /= 2)); done; echo
