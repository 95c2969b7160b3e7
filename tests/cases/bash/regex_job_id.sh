out="Submitted batch job 12345 on cluster x"
if [[ $out =~ ^Submitted\ batch\ job\ ([0-9]+)( on (.*))?$ ]]; then declare -p BASH_REMATCH; fi
re='^([a-z]+)\[([0-9]+)-([0-9]+)\]$'
[[ node[01-04] =~ $re ]] && eval echo "${BASH_REMATCH[1]}{${BASH_REMATCH[2]}..${BASH_REMATCH[3]}}"
[[ a.c =~ "a.c" && ! abc =~ "a.c" ]] && echo literal
