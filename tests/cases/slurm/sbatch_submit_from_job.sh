cat > j.sh <<'EOF'
#!/bin/bash
echo round $1 job $SLURM_JOB_ID
[ $1 -lt 3 ] && sbatch j.sh $(($1 + 1))
exit 0
EOF
sbatch j.sh 1
sleep 15
cat slurm-*.out
