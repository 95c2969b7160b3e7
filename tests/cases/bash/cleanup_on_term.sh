cat > job.sh <<'E'
trap 'echo "cleanup, status $?"' EXIT
trap 'echo terminated; exit 99' TERM
sleep 5 > /dev/null & pid=$!
wait $pid
echo not reached
E
bash job.sh & p=$!
sleep 0.3; kill $p; wait $p; echo "got $?"
