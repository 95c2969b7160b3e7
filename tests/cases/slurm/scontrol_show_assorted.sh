sbatch -Q -H --comment='first try' --wrap 'echo hi'
scontrol show job 1 | grep -E 'Comment|Command|SubmitLine'
scontrol write batch_script 1 copy.sh; cat copy.sh
scontrol show hostlist node01,node02,node04,gpu01
scontrol show node=node01 | head -n 1 | cut -d ' ' -f 1
scontrol show part gpu -o | tr ' ' '\n' | grep -E 'Time|TRES'
scontrol show step 1; echo "status $?"
