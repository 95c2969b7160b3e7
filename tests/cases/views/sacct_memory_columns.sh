sbatch -Q --mem=2500M --wrap true
sbatch -Q -n 4 --mem-per-cpu=1536 --wrap true
sbatch -Q -p gpu --mem=0 --wrap true
sbatch -Q -N 2 --exclusive --wrap true
while [ -n "$(squeue -h)" ]; do sleep 1; done
sleep 7
sacct -X -o jobid%3,reqmem,reqcpus,alloccpus,alloctres%45
sacct -X -n -o reqmem --units=G
sacct -X -n -o reqmem --units=M
sacct -X -n -o reqmem --noconvert
