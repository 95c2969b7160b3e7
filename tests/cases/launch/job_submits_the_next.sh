cat > chain.sh <<'EOF'
#!/bin/bash
#SBATCH -o chain-%j.txt
echo "round ${1:-1} from $SLURM_SUBMIT_HOST as $SLURM_JOB_NAME"
[ "${1:-1}" -ge 3 ] || sbatch -d afterok:$SLURM_JOB_ID chain.sh $((${1:-1} + 1))
EOF
sbatch chain.sh
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat chain-*.txt
