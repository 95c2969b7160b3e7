sbatch -n 8 --wait -o out --wrap 'for n in 1 2 4 8; do srun -n $n amdahl; done'
times=($(awk '/Total/ { print $(NF - 1) }' out))
for i in 1 2 3; do answer speedup$((2 ** i)) $(echo "scale=2; ${times[0]} / ${times[i]}" | bc); done
answer efficient {{ efficient }}
