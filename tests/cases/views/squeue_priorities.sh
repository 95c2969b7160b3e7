sbatch -Q -N 8 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -J low --nice=1000 --wrap true
sbatch -Q -J normal --wrap true
sbatch -Q -J both -p debug,batch -t 5 --wrap true
sleep 6
squeue -t PD --sort=-p,i -o '%i %j %P %Q %y'
squeue -P -t PD -S P,i -o '%i %P'
sprio -n -j 2
sprio -l -S i
