sbatch -Q -o 'out-%j.txt' -e 'err-%x.txt' --wrap 'sleep 100'
sbatch -Q -H --wrap true
sleep 8
squeue -S i -O jobid:6,stdin:12,stdout:30,stderr:30
squeue -S i --expand-patterns -O jobid:6,stdin:12,stdout:30,stderr:30
squeue --only-job-state -j 2
for option in over=0:03 over=5 under=5 under=0:03; do
    echo "$option: $(squeue -h -S i -o %i --running-$option | xargs)"
done
