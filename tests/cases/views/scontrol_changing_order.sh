sbatch -Q -H -J one --wrap 'echo one'
sbatch -Q -J two --begin=now+2hours --wrap 'echo two'
scontrol update JobId=2 StartTime=now Dependency=afterok:1
sleep 4
squeue -S i -o '%j %r %E'
scontrol update JobId=1 StdOut=/home/student/first.txt MailType=END MailUser=me@example.org
scontrol show job 1 | grep -E 'StdOut|Mail'
scontrol release jobname=one
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat first.txt slurm-2.out
