sbatch -Q -J 'protein folding run 12' -N 3 --wrap 'sleep 100'
sbatch -Q -J x -p gpu -H --qos=normal --comment='for later' --wrap true
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
squeue --format='%.18i %.9P %.30j %.8u %.8T %.10M %.9l %.6D %R' --me
squeue -o '%j|%k|%o|%x|%v|%W'
squeue -n 'protein folding run 12' -h -o %i
squeue -O 'name:25,workdir,stdout:30,numnodes:.6'
