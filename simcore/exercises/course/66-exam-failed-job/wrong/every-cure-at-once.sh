# must miss: snug
# must miss: peak
chmod +x align; sed -i 's/^ALIGN/export &/; s/sample-/sample_/' align.slurm
sbatch --mem=60G --time=12:00:00 align.slurm
answer cause {{ cause }}; answer peak 60
