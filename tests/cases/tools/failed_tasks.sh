mkdir logs
for i in $(seq -w 1 12); do if (( 10#$i % 5 == 0 )); then echo "ERROR: out of memory"; else echo "done"; fi > logs/task_$i.out; done
grep -l ERROR logs/*.out | xargs -n1 basename | sed 's/task_0*//; s/\.out//' | paste -sd,
grep -L ERROR logs/* | wc -l
grep -c done logs/task_0[1-5].out
grep -rhi 'memory' logs | uniq -c
