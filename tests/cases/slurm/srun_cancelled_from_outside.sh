srun sleep 100 > log.txt 2>&1 &
sleep 4
scancel 1
wait $!; echo "status $?"
grep -v slurmstepd log.txt | sort
sleep 7
sacct -b
