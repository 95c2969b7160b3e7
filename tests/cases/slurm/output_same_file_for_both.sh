sbatch -Q -o log.txt -e log.txt --wrap 'echo out; echo err >&2'
sbatch -Q -e /dev/null --wrap 'echo out; echo err >&2'
mkdir logs
sbatch -Q -o logs --wrap 'echo out'
sbatch -Q -o logs/ok.txt -e missing/err.txt --wrap 'echo out'
while [ -n "$(squeue -h)" ]; do sleep 1; done
grep -r . . | sort
ls . logs
sleep 7
sacct -o jobid,state,exitcode
