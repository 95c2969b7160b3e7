for option in --gres=gpu=1 --gres=GPU:1 --gres=gpus:1 --gres=1 --gpu=1 --gpus=gpu:1 --gres=gpu:1:1 --gpus-per-node=3; do
    sbatch -p gpu $option --wrap true
    echo "$option: status $?"
done
