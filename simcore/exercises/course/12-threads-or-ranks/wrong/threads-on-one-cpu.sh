# must miss: threads
sbatch -t 9:00:00 --wrap './smooth --threads {{ threads }}'
