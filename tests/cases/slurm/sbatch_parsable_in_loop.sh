for size in 1 2 4; do
    ids+=($(sbatch --parsable -H -J "size-$size" -c $size --export=ALL,SIZE=$size --wrap 'echo $SIZE $SLURM_CPUS_PER_TASK'))
done
list=$(IFS=,; echo "${ids[*]}")
squeue -j "$list" -o '%i %j %c'
scontrol release "$list"
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-*.out
