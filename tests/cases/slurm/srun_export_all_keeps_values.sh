export B=2
srun --export=ALL,B=3,C=4 bash -c 'echo $B $C'
sbatch -Q -W --export=ALL,B=3 --wrap 'echo $B'
cat slurm-2.out
