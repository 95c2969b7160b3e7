for i in 1 2 3; do seq $i > input_$i.txt; done
cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH --array=1-4
#SBATCH --output=out_%a.txt --error=err_%a.txt
wc -l < input_$SLURM_ARRAY_TASK_ID.txt
EOF
sbatch job.sh
while [ -n "$(squeue -h)" ]; do sleep 1; done
grep . out_*; wc -l err_*
sleep 7
sacct -X -s F -S now-1hour -E now -o jobid,exitcode
