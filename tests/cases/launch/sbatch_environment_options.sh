export SBATCH_ACCOUNT=class SBATCH_OUTPUT=from-env-%j.txt SBATCH_MEM_PER_NODE=300
sbatch -W --wrap 'echo $SLURM_MEM_PER_NODE'
sbatch -W --mem-per-cpu=100 --wrap 'echo $SLURM_MEM_PER_CPU'; echo "status $?"
grep . from-env-*
