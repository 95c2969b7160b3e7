sbatch -Q -p debug -N 2 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p debug --wrap true
sbatch -Q -p debug --wrap true
scontrol update JobId=2 Nice=200 MailType=END MailUser=me@example.org; echo "status $?"
sleep 6
squeue -t PD -o '%i %Q %y %r'
scontrol update JobId=2 Nice=0; echo "status $?"
scontrol show job 2 | grep -E 'Nice|Mail'
