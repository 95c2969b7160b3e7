chmod +x align; sed -i 's/^ALIGN/export &/; s/sample-/sample_/' align.slurm
sbatch --mem={{ ceil(1.2 * peak_mb) }}M --time={{ ceil(1.2 * minutes) }} align.slurm
answer cause {{ cause }}
answer peak {{ round(peak_mb / GB, 1) }}
