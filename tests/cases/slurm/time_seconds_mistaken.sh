for limit in 60:00 00:60 1:00 100:00:00 7-00:00:00 00:00:59 1-1; do
    id=$(sbatch --parsable --hold -t $limit --wrap true)
    echo "$limit -> $(scontrol show job "$id" | grep -o 'TimeLimit=[^ ]*')"
done
