for options in '-N 2 --ntasks-per-node=3' '-n 5 --ntasks-per-node=2' '--ntasks-per-node=2' '-N 1-3 -n 2' '-N 4 -n 6'; do
    echo "$options: $(srun -l $options hostname 2>&1 | sort | paste -s -d ' ')"
    sleep 2
done
