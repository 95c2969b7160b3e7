mkdir real; ln -s real link; cd link
sbatch -Q --wait --wrap 'pwd; pwd -P; echo $SLURM_SUBMIT_DIR'
cat slurm-1.out
scontrol show job 1 | grep WorkDir
