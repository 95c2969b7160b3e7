mkdir work; cd work
sbatch -J {{ job_name }} --wrap '(hostname; echo $SLURM_SUBMIT_DIR) > {{ output_name }}'
