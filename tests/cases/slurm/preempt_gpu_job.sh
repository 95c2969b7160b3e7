sbatch -p gpu -q low --gres=gpu:2 --wrap 'sleep 200'
sbatch -p gpu --gres=gpu:2 --wrap 'sleep 200'
sleep 5
sbatch --test-only -p gpu -q high --gres=gpu:1 --wrap true 2>&1 | sed 's/ a using/ using/'
srun -p gpu -q high --gres=gpu:1 bash -c 'echo $(hostname) $CUDA_VISIBLE_DEVICES'
sleep 7
squeue -S i -o '%.5i %.10P %.8q %.10T %R'
