for tool in 'sbatch --wrap' srun; do
    ${tool%% *} -N 1 -c 2 -n 3 ${tool#*[hn]} true 2>&1 | head -n 2
done
srun -p gpu --gres=gpu:4 true; echo "status $?"
srun --mem-per-cpu=10G true; echo "status $?"
srun --tmp=1T true; echo "status $?"
