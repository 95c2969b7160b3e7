mkdir data; touch data/{a,b,c}.csv
cat > job.sh <<'EOF'
#!/bin/bash
files=(data/*.csv)
echo "$SLURM_ARRAY_JOB_ID.$SLURM_ARRAY_TASK_ID: ${files[$SLURM_ARRAY_TASK_ID]:-nothing}"
EOF
sbatch --array=1-3 --wait job.sh
cat slurm-1_*.out
sleep 7
sacct -j 1 -X -o jobid,jobname,alloccpus
