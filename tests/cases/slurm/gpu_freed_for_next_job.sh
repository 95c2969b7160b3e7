sbatch -Q -p gpu -w gpu01 --gres=gpu:1 --wrap 'sleep 6'
sleep 1
sbatch -Q -p gpu -w gpu01 --gres=gpu:1 --wrap 'echo $CUDA_VISIBLE_DEVICES; sleep 100'
sleep 1
sbatch -Q -p gpu -w gpu01 --gres=gpu:1 --wrap 'echo $CUDA_VISIBLE_DEVICES; sleep 100'
sleep 14
grep . slurm-*.out
sinfo -h -n gpu01 -O gresused:30
