sbatch -Q -J demo -e '%x.%j.err' --wrap 'echo out; echo err >&2'
sbatch -Q -o /dev/null -e 'kept.err' --wrap 'echo out; echo err >&2'
sbatch -Q -o '%x_%u_%j.%N.out' -w node02 --wrap 'srun hostname'
while [ -n "$(squeue -h)" ]; do sleep 1; done
grep . *
