sbatch -Q -W -o out -w 'node[04-05]' -N2 --wrap 'srun -N1 -n1 -C amd hostname; srun -N1 -n1 -C intel hostname'
cat out
