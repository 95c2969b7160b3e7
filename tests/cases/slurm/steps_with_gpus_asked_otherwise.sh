for job in --gpus-per-node=2 --gres=gpu:2 --gpus=2 --gpus-per-task=1; do
    sbatch -Q -W -o log -p gpu -N 1 -n 2 $job --wrap 'for o in --gpus=1 --gres=gpu:1 --gpus-per-node=1 --gpus-per-task=1 --gres=none --gpus=0; do echo "$o: $(timeout 3 srun -n 1 --exact $o printenv CUDA_VISIBLE_DEVICES 2>&1)"; done'
    echo "[$job]"; cat log
done
