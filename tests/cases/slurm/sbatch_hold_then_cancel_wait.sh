sbatch -H --wait --wrap true > log.txt 2>&1 &
sleep 3
scontrol release 1
wait $!; echo "status $?"
cat log.txt
sbatch --wait --wrap 'kill -TERM $$'; echo "status $?"
sbatch --wait --wrap 'exit 256'; echo "status $?"
