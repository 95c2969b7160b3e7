cat > job.sh <<'EOF'
#!/bin/bash
printf '%s\n' a b c > list
while read -r item; do srun echo "first $item"; done < list
while read -r item; do srun echo "second $item" < /dev/null; done < list
EOF
sbatch -W job.sh
cat slurm-1.out
