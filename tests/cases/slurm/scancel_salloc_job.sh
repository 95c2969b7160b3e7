salloc sleep 8 > log.txt 2>&1 &
sleep 3
scancel 1
wait $!; echo "status $?"
cat log.txt
sleep 7
sacct -b
