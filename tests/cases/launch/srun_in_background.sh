srun -J slow sleep 100 2> log.txt &
sleep 3
squeue -h -o '%i %j %T %N'
scancel 1
wait $!; echo "status $?"
sort log.txt
sleep 7
sacct -b
