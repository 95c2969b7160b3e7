cat > job.sh <<'EOF'
#!/bin/bash
echo "A=[$A] B=[$B] HOME=[$HOME]"
EOF
sbatch -Q --wait --export=ALL,A='one two',B=x=y job.sh
sbatch -Q --wait --export=ALL,A=1,2,3 job.sh
sbatch -Q --wait --export=ALL,A="'1,2'" job.sh
export A=outer
sbatch -Q --wait --export=ALL,A=inner job.sh
sbatch -Q --wait --export=NIL job.sh
cat slurm-?.out
