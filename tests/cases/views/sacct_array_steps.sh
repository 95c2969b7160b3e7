sbatch -Q --wait -a 0-2 -J scan --wrap 'srun true'
sleep 7
sacct -j 1
sacct -j 1_0,1_2 -X -n -o jobid%-8,state
sacct -j 1_1.0 -n -o jobid,jobname
sacct -j 1 -X -P -o jobid,reqmem,ncpus,nnodes --noheader | sort -r
