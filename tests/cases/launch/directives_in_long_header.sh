cat > job.sh <<'EOF'
#!/bin/bash
#####################
# job-array example #
#####################
#SBATCH --job-name=example
#SBATCH --nodes 1-1
#SBATCH --mem 2gb
#SBATCH -t 0-02:00 # time (D-HH:MM)
#SBATCH -o "slurm.%N.%j.out"
#SBATCH --mail-type=ALL
##SBATCH --gres=gpu:1
#SBATCH --exclude=node[01-02],node04
hostname
EOF
sbatch -W job.sh
ls
squeue -h -t all -o '%j %m %l %x %N'
scontrol show job 1 | grep Mail
