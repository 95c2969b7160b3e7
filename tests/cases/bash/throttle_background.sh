for i in 1 2 3 4; do
  while (( $(jobs -rp | wc -l) >= 2 )); do wait -n; done
  { sleep 0.$((i * 2)); echo "done $i"; } &
done
wait; echo all
