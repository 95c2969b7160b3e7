cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -o out.txt -e err.txt
work=$TMPDIR/$USER/$SLURM_JOB_ID
mkdir -p "$work" && cd "$work" || exit 1
cp "$SLURM_SUBMIT_DIR/data.txt" .
srun sort -r data.txt > result.txt
srun pwd
cp result.txt "$SLURM_SUBMIT_DIR"
rm -r "$work"
EOF
printf 'a\nb\n' > data.txt
sbatch -W job.sh
cat out.txt err.txt result.txt
