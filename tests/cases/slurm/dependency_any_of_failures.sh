sbatch -Q --wrap 'sleep 2; false'
sbatch -Q --wrap 'sleep 100'
sbatch -Q -J either -d 'afterok:1?afterok:2' --wrap true
sbatch -Q -J both -d afterok:1:2 --wrap true
sleep 10
squeue -t PD -S i -o '%j %r %E'
