ssh $(squeue --me -h -n align -o %N) top -bn1
answer gpu $(ssh $(squeue --me -h -n learn -o %N) nvidia-smi --query-gpu=memory.used --format=csv,noheader,nounits)
scancel -n align; sbatch -c {{ used }} align.slurm
