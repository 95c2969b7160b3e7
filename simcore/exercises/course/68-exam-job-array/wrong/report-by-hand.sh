# must miss: report
sed -i -e 's/array=.*/array={{ start }}-{{ end }}%{{ throttle }}/; s/mem=.*/mem=1G/' -e 's|^./count .*|./count books/book-$SLURM_ARRAY_TASK_ID.txt|' count.slurm
sbatch --wait count.slurm; sbatch --wrap ./report
