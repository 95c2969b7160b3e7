alias hi='echo hello'
hi 2>/dev/null || echo "off in scripts"
shopt -s expand_aliases
alias sq='echo squeue -u me' run='command '
sq --start; run sq; alias sq; unalias sq; type -t hi
