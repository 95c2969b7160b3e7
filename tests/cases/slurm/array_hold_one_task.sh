sbatch -Q -p debug -N 2 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -p debug --array=1-5 --wrap true
scontrol hold 2_3; echo "status $?"
sleep 5
squeue -S i -o '%i %T %r'
scontrol release 2_3
sleep 5
squeue -r -h -t PD -S i -o '%i %T'
