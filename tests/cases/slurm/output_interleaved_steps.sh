sbatch -Q --wait -n 2 -o log.txt -e err.txt --wrap 'echo before; srun echo step; srun -n 1 sh -c "ls /nothing"; echo after'
cat log.txt
cat err.txt
