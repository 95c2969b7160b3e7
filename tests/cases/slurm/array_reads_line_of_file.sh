printf '%s\n' alpha beta gamma delta > inputs.txt
cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH --output=%x_%a.log
sed -n "${SLURM_ARRAY_TASK_ID}p" inputs.txt
EOF
sbatch --array=1-$(wc -l < inputs.txt)%2 job.sh
while [ -n "$(squeue -h)" ]; do sleep 1; done
grep . *.log
sleep 7
sacct -X -o jobid,jobname,state
