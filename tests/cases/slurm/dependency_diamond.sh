a=$(sbatch --parsable --wrap 'sleep 5; echo a >> log')
b=$(sbatch --parsable -d afterok:$a --wrap 'sleep 6; echo b >> log')
c=$(sbatch --parsable -d afterok:$a --wrap 'echo c >> log')
sbatch -Q -d afterok:$b,afterok:$c --wrap 'echo d >> log'
sleep 3
squeue -t PD -o '%i %E'
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat log
