sbatch -Q -w 'node[01,03-04,08]' --wrap 'sleep 100'
sleep 2
sbatch -Q -p gpu -N 2 -n 10 --wrap 'sleep 100'
sleep 4
squeue -o '%.3i %.3D %.3C %10N|%.20R|%B|%n'
squeue --nodelist=node04,gpu02 -h -o %i
squeue -O numnodes:6,numtasks:6,mincpus:9,ntpernode:18,allocnodes
