for i in 1 2 3; do ids=$ids:$(sbatch --parsable --wrap "sleep $((i == 1 ? 1 : 100))"); done
sbatch --dependency=afterok$ids -J gather --wrap true
sleep 8
squeue -h -n gather -o '%T %E'
scancel 2
sleep 6
squeue -h -n gather -o '%T %r %E'
