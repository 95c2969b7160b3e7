mkdir reads
truncate -s 2M reads/sample_{{ numbers[0] }}.fq reads/sample_{{ numbers[1] }}.fq reads/sample_{{ numbers[2] }}.fq
{{ 'chmod a-x align' if cause == 'permission' else '' }}
sbatch --quiet --wait align.slurm || true
