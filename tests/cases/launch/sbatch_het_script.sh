cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -J both -N 1 -n 2 --mem=1G
#SBATCH hetjob
#SBATCH -p gpu -n 1 --gres=gpu:1
srun --het-group=0 -l hostname | sort
srun --het-group=1 printenv CUDA_VISIBLE_DEVICES SLURM_JOB_ID
srun -l echo a : echo b | sort
EOF
sbatch -W job.sh
cat slurm-1.out
sleep 7
sacct -o jobid,jobname,state
