for i in 1 2 3; do sbatch -Q -p gpu --gres=gpu:1 -c 6 --wrap 'sleep 100'; sleep 1; done
sleep 4
squeue -S i -o '%i %T %C %b %R'
sinfo -p gpu -N -O nodelist:7,cpusstate:12,gresused:25
