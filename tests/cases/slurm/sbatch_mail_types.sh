for types in ALL BEGIN NONE TIME_LIMIT_80,END begin,end,fail ARRAY_TASKS,FAIL; do
    id=$(sbatch --parsable -H --mail-type=$types --wrap true)
    echo "$types: $(scontrol show job "$id" | grep Mail)"
done
