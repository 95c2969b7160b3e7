cat > job.sh <<'X'
#!/bin/bash
#SBATCH -J pipeline -N 2 -n 4 --mem-per-cpu=500M
srun -n 1 -N 1 -J first true
srun -n 4 -J second false
srun -n 2 hostname > /dev/null
X
sbatch -Q --wait job.sh
sleep 7
sacct -j 1 -o jobid,jobname,nnodes,ntasks,alloccpus,reqmem,state,exitcode,derivedexitcode
sacct -j 1 -P -o jobid,alloctres,nodelist
sacct --name=pipeline -X -n -o jobid,timelimit,qos,partition
sacct -j 1.1 -P -n -o jobname,state
