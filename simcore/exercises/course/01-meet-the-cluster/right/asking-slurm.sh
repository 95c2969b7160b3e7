answer idle $(sinfo -h -t idle -o '%T %D' | awk '$1 == "idle" { print $2 }')
answer cores $(sinfo -h -o %c)
answer memory $(( $(sinfo -h -o %m) / 1024 ))
sbatch --wait --wrap hostname
