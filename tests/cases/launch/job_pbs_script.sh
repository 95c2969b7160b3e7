cat > job.pbs <<'EOF'
#!/bin/bash
#PBS -N legacy
#PBS -l nodes=1:ppn=2
#PBS -l walltime=00:10:00
#PBS -q debug
echo "$SLURM_JOB_NAME $SLURM_JOB_PARTITION $SLURM_NTASKS [$PBS_O_WORKDIR]"
EOF
sbatch -W job.pbs
sbatch -W --ignore-pbs job.pbs
cat slurm-1.out slurm-2.out
