for i in 1 2 3; do sbatch -p gpu --gres=gpu:2 --wrap 'sleep 60'; done
sleep 5
squeue -o '%i %t %b %R'
sinfo -p gpu -O nodelist,gres,gresused
scancel -u student
