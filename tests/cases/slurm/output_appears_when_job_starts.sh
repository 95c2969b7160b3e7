sbatch -Q -H -o early.txt --wrap 'echo one; sleep 8; echo two'
ls
scontrol release 1
sleep 5
cat early.txt
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat early.txt
