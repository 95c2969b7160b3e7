for n in 1 2 4 8; do sbatch -N 1 -n $n --wrap 'mpiexec amdahl'; done
answer speedup2 {{ 1 / (1 - share + share / 2) }}
answer speedup4 {{ 1 / (1 - share + share / 4) }}
answer speedup8 {{ 1 / (1 - share + share / 8) }}
answer efficient {{ efficient }}
