# must miss: named
sbatch -J {{ job_name }} -o {{ output_name }} --wrap 'hostname; echo $SLURM_SUBMIT_DIR'
