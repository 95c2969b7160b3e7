sbatch -Q --wait --wrap true
sleep 7
for range in "-S $(date +%F)" "-S $(date +%m/%d/%y)" '-S now-2days -E now-1day' '-E now+1hour' '-S now-10minutes' '--starttime=last-week'; do
    sacct -X -n -o jobid $range; echo "status $?"
done
