for n in 1 2; do cat > run_$n.sh <<EOT
#!/bin/bash
#SBATCH -N $n
echo "nodes=$n job=\${SLURM_JOB_ID:-none} args=\$#" \\
  '$(printf %02d $n)'
EOT
done; cat run_2.sh; bash run_1.sh a b
