sbatch -Q --wait --wrap true
sbatch -Q --wrap 'sleep 100'
sleep 8
for window in '-S 2020-01-01' '--starttime=now-2days' '-S now-2hours -E now-1hour' '-s R' '-s CD' '--state=COMPLETED --starttime=2020-01-01' '-a' '-N node01' '-A class' '-q normal'; do
    echo "$window:" $(sacct -X -n -o jobid $window 2>&1)
done
sacct -S yesterday; echo "status $?"
sacct -s sleepy; echo "status $?"
sacct -u nobody_here; echo "status $?"
