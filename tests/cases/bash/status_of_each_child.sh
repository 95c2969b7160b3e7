for s in 0 3 0; do (sleep 0.1; exit $s) & p+=($!); done; bad=0
for x in "${p[@]}"; do wait $x || { echo "failed $?"; bad=1; }; done; echo $bad
