sbatch -Q -w node02 -n 3 --wrap 'sleep 100'
sbatch -Q -w node06 -n 1 --wrap 'sleep 100'
sleep 3
for options in '-n 1' '-c 3' '-N 2 -c 2' '-n 5'; do
    echo "$options: $(srun $options hostname | sort | uniq -c | xargs)"
    sleep 2
done
