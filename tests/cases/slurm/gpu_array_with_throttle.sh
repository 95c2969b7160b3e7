sbatch -Q -p gpu --gres=gpu:1 -a 0-5%3 --wrap 'sleep 100'; sleep 6; squeue -S i -o '%i %T %b %R'; sinfo -p gpu -N -O nodehost,gresused:30
