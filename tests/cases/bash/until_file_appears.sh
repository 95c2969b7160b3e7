(sleep 0.3; echo ready > flag) &
n=0; until [ -s flag ]; do sleep 0.2; n=$((n+1)); done; echo $n $(cat flag); wait
