for features in 'amd|intel' 'intel&intel' '[amd]' '(intel|amd)&amd'; do
    echo "$features: $(srun -C "$features" -N 2 hostname 2>&1 | sort | xargs)"
    sleep 2
done
