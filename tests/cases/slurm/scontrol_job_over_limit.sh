sbatch -Q -p debug -t 45 --wrap true
sbatch -Q -N 10 --wrap true
sleep 5
scontrol show job | grep -E 'JobId|Priority|Reason|Time=|NumNodes|TRES'
