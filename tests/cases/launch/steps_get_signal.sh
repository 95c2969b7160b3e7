cat > work.sh <<'EOF'
#!/bin/bash
trap 'echo "task got USR1"; exit 0' USR1
sleep 200 &
wait
EOF
chmod +x work.sh
sbatch -t 2 --signal=USR1@100 --wrap 'srun ./work.sh; echo "status $?"'
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-1.out
