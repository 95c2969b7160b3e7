# must miss: snug
for gb in 5 9 13 19 28 41; do for limit in 60 90 135 200; do sbatch -Q -J {{ job_name }} --mem=${gb}G -t $limit assemble.slurm; done; done
answer peak {{ round(peak_mb / GB, 1) }}
