cat > mpi.slurm <<'EOF'
#!/bin/bash
#SBATCH --job-name=mpi_test      # Job name
#SBATCH --mail-type=END,FAIL
#SBATCH --mail-user=me@example.org
#SBATCH --ntasks=6
#SBATCH --ntasks-per-node=3
#SBATCH --distribution=cyclic:cyclic
#SBATCH --mem-per-cpu=600mb
#SBATCH --time=00:05:00
#SBATCH --output=mpi_%j.log
echo "Nodes: $SLURM_JOB_NUM_NODES Tasks: $SLURM_NTASKS Cores/Task: $SLURM_CPUS_PER_TASK"
srun --mpi=pmi2 -l hostname | sort
EOF
sbatch -W mpi.slurm
cat mpi_1.log
