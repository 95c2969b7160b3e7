for o in '-N 1 --gpus=3' '-N 2 --gpus=3' '-N 1-2 --gpus=3' '--gpus=3' '-n 1 --gpus=3' '-N 2 --gpus=5' '-N 1 -n 3 --gpus-per-task=1' '-n 1 --gpus-per-task=3' '-N 1 --gpus=2 --gpus-per-node=1' '-N 1 --gpus=3 -n 3' '-w gpu01 --gpus=3' '--ntasks-per-node=1 --gpus=3' '-N 1 --ntasks-per-node=3 --gpus-per-task=1'; do
    echo "[$o]"; sbatch -H -p gpu $o --wrap true
done
squeue -S i -o '%i %D %C %b'
