cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -n 2 --mem=2G
srun -n 1 --exact $1 bash -c 'sleep 6; echo first' &
sleep 2
srun -n 1 --exact $1 echo second &
wait
EOF
sbatch -W job.sh
sbatch -W job.sh --mem=1G
grep -E 'first|second' slurm-?.out
