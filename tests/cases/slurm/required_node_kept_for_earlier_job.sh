sbatch -Q -w node01 -c 2 --mem=7G --wrap 'sleep 100'
sleep 2
sbatch -Q -w node01 --wrap 'sleep 100'
sbatch -Q -w node01 --mem=500 --wrap 'sleep 100'
sleep 8
squeue -S i -o '%i %T %m %R'
sinfo -n node01 -p batch -O statecompact:6,cpusstate:10,allocmem:9
