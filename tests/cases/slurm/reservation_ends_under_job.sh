sbatch --reservation=brief --wrap 'sleep 200'
sbatch --reservation=brief -c 4 --wrap 'sleep 200'
sleep 5
squeue -S i -o '%i %T %l %R'
sleep 100
squeue -S i -o '%i %T %R'
scontrol show reservation
sacct -X -o jobid,state
