cat > job.sh <<'EOF'
#!/bin/bash
for name in JOB_ID JOB_NAME JOB_USER JOB_ACCOUNT JOB_PARTITION CLUSTER_NAME SUBMIT_DIR TIMELIMIT RESTART_COUNT; do
    printenv SLURM_$name || echo "no $name"
done
EOF
sbatch --wait -p debug,batch -t 5 job.sh
cat slurm-1.out
