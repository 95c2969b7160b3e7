sbatch -Q -t 1-0 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
start=$(date -d "$(squeue -h -o %S)" +%s)
end=$(date -d "$(squeue -h -o %e)" +%s)
echo $((end - start))
squeue -h -o '%l %L' | cut -c 1-16
sleep 7
sacct -X -o timelimit,timelimitraw
