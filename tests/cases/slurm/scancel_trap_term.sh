cat > j.sh <<'EOF'
#!/bin/bash
trap 'echo saving; exit 0' TERM
sleep 100 &
wait
EOF
sbatch j.sh; sleep 4; scancel 1; sleep 8
sort slurm-1.out
sacct -o jobid,state,exitcode
