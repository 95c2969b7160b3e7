for a in 5-1 1-3:0 a-b -1 1,,2 1-3% 0; do sbatch -H --array=$a --wrap true; echo "$a: $?"; done
squeue -h -S i -o %i
