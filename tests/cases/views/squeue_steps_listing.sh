sbatch -Q -n 4 --wrap 'srun -n 2 --exact -J left sleep 100 & sleep 1; srun -n 2 --exact -J right sleep 100 & wait'
sleep 6
squeue --steps
squeue -s -j 1 -O stepid,stepname,numtasks,numcpus
squeue --steps=1.0 -h -o '%i %j'
scontrol show step 1.1 | grep -v SrunHost
