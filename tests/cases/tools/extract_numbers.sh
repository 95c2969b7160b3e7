echo 'Submitted batch job 4217' | grep -o '[0-9]\+'
echo 'Elapsed: 12.5s on node03 (8 cores)' > out
grep -oP 'Elapsed: \K[0-9.]+' out; grep -oE 'node[0-9]{2}' out; grep -w core out || echo none
expr "$(cat out)" : '.*(\([0-9]*\) cores'; expr 7 / 2; expr 3 \* 4 + 1
echo "4*a(1)" | bc -l; echo "scale=3; sqrt(2); 1/(0.1+0.9/8)" | bc; echo '12.5 > 10' | bc
