# must miss: requeued
sbatch -N 4 -t 2-0 --requeue --open-mode=append --wrap './longsim -c 60 -r'
sleep 2h; scontrol requeue 1
