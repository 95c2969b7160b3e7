for n in 1 2; do
    sbatch --wait <<EOF
#!/bin/bash
#SBATCH --job-name=run$n
#SBATCH --ntasks=$n
#SBATCH --output=run$n-%j.out
echo "\$SLURM_JOB_NAME has \$SLURM_NTASKS and [$SLURM_NTASKS]"
EOF
done
grep . run*
