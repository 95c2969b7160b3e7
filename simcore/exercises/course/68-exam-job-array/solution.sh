sed -i -e 's/array=.*/array={{ start }}-{{ end }}%{{ throttle }}/; s/mem=.*/mem=1G/' -e 's|^./count .*|./count books/book-$SLURM_ARRAY_TASK_ID.txt|' count.slurm
sed -i 's/time=10.*--wrap/time=10 -d afterok:$counts --wrap/' pipeline.sh
bash pipeline.sh
