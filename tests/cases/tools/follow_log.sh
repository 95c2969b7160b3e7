echo start > run.log
( for i in 1 2 3; do sleep 0.1; echo "step $i" >> run.log; done ) &
timeout 0.6 tail -f run.log | grep --line-buffered -v 2
wait; tail -n 1 run.log; tail -c 4 run.log; tail -2 run.log nothing
