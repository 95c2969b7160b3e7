sbatch -Q -p debug --wrap 'sleep 100'; sleep 4; squeue -h -o '%T %l'
