declare -A task; for n in 0 1 2; do (sleep 0.$((3 - n)); exit $n) & task[$!]=$n; done
for ((k = 0; k < 3; k++)); do wait -n -p pid; echo "task ${task[$pid]} gave $?"; done
