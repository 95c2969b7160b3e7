cat > j.sh <<'EOF'
#!/bin/bash
#SBATCH -n 4
srun -n 2 --exact --mem=100 -J left sleep 20 &
sleep 1
srun -n 2 --exact --mem=100 -J right sleep 20 &
wait
EOF
sbatch j.sh; sleep 8
squeue -s -o '%i %j %N'
scancel 1
