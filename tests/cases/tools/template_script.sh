cat > job.tpl <<'E'
#SBATCH --job-name=${NAME}
#SBATCH -n $CORES
echo $SLURM_JOB_ID
E
export NAME=sweep CORES=4
envsubst '$NAME $CORES' < job.tpl
sed -e "s/\${NAME}/$NAME/" -e '/-n /a #SBATCH --mem=2G' job.tpl | nl -ba -w2 -s': '
