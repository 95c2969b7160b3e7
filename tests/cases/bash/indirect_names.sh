RUN_A=1 RUN_B=2; for v in "${!RUN_@}"; do echo "$v=${!v}"; done
set -- x y z; echo "${!#} ${@: -1} ${*:2} $#"; for ((i=1; i<=$#; i++)); do echo -n "${!i}"; done; echo
printf -v "out[2]" '%s-%s' a b; echo "${out[2]}"
