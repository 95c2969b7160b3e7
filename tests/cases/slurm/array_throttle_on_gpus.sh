sbatch -p gpu --gres=gpu:1 --array=1-8%6 --wrap 'sleep 100'
sleep 7
squeue -o '%.10i %.2t %.10b %R'
scancel -t PD 1
sleep 2
squeue -h -S i -o %i
