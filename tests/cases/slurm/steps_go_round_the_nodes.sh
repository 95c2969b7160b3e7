cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -N 3 --ntasks-per-node=2
for shape in '-N 1 -n 1' '-N 1' '-N 2 -n 2' '' '-N 2 --ntasks-per-node=1' '-n 4'; do
    echo "$shape:" $(srun $shape hostname | sort)
done
EOF
sbatch -W job.sh
cat slurm-1.out
