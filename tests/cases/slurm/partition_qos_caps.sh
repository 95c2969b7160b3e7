scontrol show partition short | grep QoS
sbatch -p short -n 4 --wrap 'sleep 100'
sbatch -p short -n 4 --wrap 'sleep 100'
sbatch -p short -N 3 --wrap 'sleep 100'
sleep 5
squeue -S i -o '%.5i %.10P %.8q %.10T %R'
