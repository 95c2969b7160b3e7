mkdir -p run/logs
sbatch -Q --wait -D run -o 'logs/%x-%j.out' -e 'logs/%x-%j.err' --wrap 'echo out; echo err >&2'
sbatch -Q --wait -D run -o "$PWD/top.txt" --wrap 'touch made'
find . -type f | sort
scontrol show job 1 | grep -E 'Std|WorkDir'
