sbatch -Q -N 2 -J outer --wrap 'srun -J inner sleep 100'
sleep 5
squeue -s -o '%.10i %.8j %.9P %.8u %N'
squeue --steps -j 1 -O stepid,numtasks,nodelist
squeue -s -n inner -h -o %i
