cat > job.sh <<'EOF'
#!/bin/bash -l
#SBATCH -J short
#SBATCH -p gpu
#SBATCH -G 1
#SBATCH -c 2
#SBATCH -t 0-00:20
#SBATCH -o %x.%j.out
#SBATCH -e %x.%j.err
#SBATCH -D /tmp
EOF
sbatch -H job.sh
scontrol show job 1 | sed 's/ Scheduler=.*//'
