cat > all.sh <<'EOF'
#!/bin/bash
mkdir -p $SCRATCH/$SLURM_JOB_ID && cd $SCRATCH/$SLURM_JOB_ID
tar -xf ../incoming/samples.tar.gz
ml analyse/{{ version }}
ANALYSE_MODE={{ mode }} srun analyse samples out.csv
tar -cf ~/out.tar out.csv
rm -r samples
EOF
sbatch all.sh
