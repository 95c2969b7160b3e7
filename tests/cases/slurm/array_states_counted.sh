sbatch -Q -p gpu --gres=gpu:1 --array=1-10 --wrap 'sleep 100'
sleep 7
squeue -h -r -o %T | sort | uniq -c
squeue -j 1_2,1_9 -S i -o '%i %T'
squeue -t PD -o '%F %K %r'
scontrol show job 1_2 | grep -E 'JobId|JobState'
