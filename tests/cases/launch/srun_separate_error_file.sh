srun -n 2 -l -o out.txt -e err-%t.txt bash -c 'echo out; echo err >&2'
sort out.txt
grep . err-*
