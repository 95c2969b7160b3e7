sbatch -Q -H -w node03 -x node04 -C intel --nice=10 -t 5 --time-min=2 --wrap true
sbatch -Q -H --exclusive -N 2-4 --mem-per-cpu=2G --wrap true
squeue -S i -o '%i|%n|%x|%f|%y|%h|%D|%m|%L|%e|%S|%v|%o'
squeue -S i -O jobid:6,maxnodes:10,minmemory:12,mintime:10,cpus-per-task:15,stdout:30
