sbatch -Q -a 1-3 -o shared.txt --open-mode=append --wrap 'sleep $((SLURM_ARRAY_TASK_ID * 2)); echo $SLURM_ARRAY_TASK_ID'
sbatch -Q -o same.txt -e same.txt --wrap 'echo a; echo b >&2; echo c'
mkdir folder
sbatch -Q -o folder --wrap true
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat shared.txt same.txt
sleep 7
sacct -X -n --name=wrap -s F -S now-1hour -E now -o state,exitcode
