sbatch -Q -w node01 --wrap 'sleep 100'
sbatch -Q -w node02 --wrap 'sleep 100'
sbatch -Q -p gpu -J 'my job' --wrap 'sleep 100'
sleep 4
scancel -w node02; sleep 3; squeue -h -S i -o %i
scancel --jobname 'my job'; sleep 3; squeue -h -S i -o %i
squeue -h -u $USER -o %i | xargs scancel; sleep 3
squeue -t all -S i
