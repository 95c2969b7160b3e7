sbatch -Q --array=1-2 --wrap 'sleep 2; exit $((SLURM_ARRAY_TASK_ID - 1))'
sbatch -Q -J one -d afterok:1_1 --wrap true
sbatch -Q -J two -d afterok:1_2 --wrap true
sbatch -Q -J all -d afterok:1 --wrap true
sleep 13
squeue -S j -o '%j %r'
