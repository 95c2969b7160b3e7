cat > t.sh <<'E'
sleep 5 & p=$!; sleep 0.1; kill -9 $p; wait $p; echo $?
sleep 5 & p=$!; sleep 0.1; kill $p; wait $p; echo $?
bash -c 'kill -TERM $$'; echo $?
bash -c 'kill -USR1 $$'; echo $?
E
bash t.sh 2>&1 | sed -E 's/: +[0-9]+ /: PID /'
