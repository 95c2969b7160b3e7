sleep 0.1 & sleep 0.2 & wait %1; echo $?; (exit 3) & p=$!; wait $p; echo $?; wait $p; echo $?; wait; wait -n; echo $?; (sleep 0.1; exit 2) & (sleep 0.3; exit 4) & wait -n; echo $?; wait -n; echo $?; true | (exit 6) & wait $!; echo $?; cat & wait; sleep 1 & disown; jobs; kill $!; timeout 0.1 bash -c 'trap "echo T; exit 1" TERM; sleep 1 & wait'; echo $?
bash -c 'trap "echo fin" EXIT; sleep 0.3; echo no' & sleep 0.1; kill $!; wait $!; echo $?
bash -c 'trap "echo late" USR1; sleep 0.3; echo on' & sleep 0.1; kill -USR1 $!; wait $!
sleep 1 & kill -STOP $!; sleep 0.1; kill -CONT $!; kill $!; yes | head -1; echo ${PIPESTATUS[0]}; while :; do echo y; done | head -1
