sbatch -Q -J fine --wrap true
sbatch -Q -J broken --wrap false
sbatch -Q -J going --wrap 'sleep 100'
sbatch -Q -J stopped --wrap 'sleep 100'
sleep 4
scancel 4
sleep 8
for filter in '-s R' '-s CD' '--state=FAILED' '-s CA,F -S today -E now' '-s running,completed -S 2020-01-01 -E now' '-S today -N node01'; do
    echo "$filter:" $(sacct -X -n -o jobname $filter)
done
