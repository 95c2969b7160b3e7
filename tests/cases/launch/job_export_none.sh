export COLOUR=blue
sbatch -W --export=NONE --wrap 'echo "${COLOUR-unset}"; echo $SLURM_EXPORT_ENV'
sbatch -W --export=ALL,COLOUR=red,SIZE="a b" --wrap 'echo "$COLOUR $SIZE"; srun printenv SIZE'
cat slurm-1.out slurm-2.out
