(sleep 0.2; echo late) & p=$!; (sleep 0.1; echo early; exit 2) & q=$!; jobs; wait $q; echo $?; kill -0 $p && echo alive; wait; kill -0 $p 2>/dev/null || echo gone
sleep 1 & kill %1; wait %1; echo $?; sleep 0.1 & disown; wait; x=1; x=2 & wait; echo $x; SECONDS=0; sleep 1.1; echo $SECONDS; nohup echo hi 2>/dev/null; sleep 1 & kill -STOP $!; kill -CONT $!; kill $!; wait
