sbatch -Q -J good --wrap true
sbatch -Q -J bad --wrap 'exit 1'
sbatch -Q -J dropped -H --wrap true
scancel 3
while [ -n "$(squeue -h)" ]; do sleep 1; done
squeue --states=all
squeue -t CD,F,CA -S i -O jobid:6,state:12,exit_code:10,reason:18,nodelist:10,timeleft:10
