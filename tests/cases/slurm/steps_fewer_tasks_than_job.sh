cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -N 3 -n 9
for options in '-n 3' '-n 4' '-n 2' '-N 2' '-N 1 -n 2' '--ntasks-per-node=1'; do
    echo "$options: $(srun -l $options hostname 2>&1 | sort | paste -s -d ' ')"
done
EOF
sbatch --wait job.sh
cat slurm-1.out
