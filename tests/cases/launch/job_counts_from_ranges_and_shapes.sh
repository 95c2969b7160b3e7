run() { sbatch -Q -W -o out "$@" --wrap 'echo $SLURM_NNODES $SLURM_NTASKS'; cat out; }
run -N1-4 --ntasks-per-node=2
run -N2-4 --ntasks-per-node=1
run -N1-3 --ntasks-per-node=4
run -B 1:2
run -N2 -B 1:2:1
run -N1 --cores-per-socket=2
run --cores-per-socket=2
job=$(sbatch --parsable -H -p gpu --cores-per-socket=8 -x gpu02 --wrap true)
scontrol show job $job | grep ExcNodeList
