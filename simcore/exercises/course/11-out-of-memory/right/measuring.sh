sbatch --wait assemble.slurm
id=$(sbatch --parsable --wait --mem=100G assemble.slurm)
gb=$(seff $id | awk '/Memory Utilized/ { print $3 }')
answer peak $gb
sbatch -J {{ job_name }} -c 2 --mem-per-cpu=$((${gb%.*} * 512 + 600)) -t $(($(sacct -j $id -Xn -o elapsedraw) / 50)) assemble.slurm
