cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH --time=2 --signal=USR1@90
srun bash -c 'trap "echo warned; exit 0" USR1; while true; do sleep 1; done' 2>&1 | grep -v 'signal 1'
echo "after the step"
EOF
sbatch job.sh
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-1.out
sleep 7
sacct -o jobid,state,exitcode
