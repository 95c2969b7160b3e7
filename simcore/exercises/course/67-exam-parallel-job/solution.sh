sbatch -t 5:00:00 {{ option }} {{ cores }} --wrap '{{ proper }}'
answer cause {{ cause }}
answer speedup {{ speedup:.2f }}
answer efficient {{ efficient }}
