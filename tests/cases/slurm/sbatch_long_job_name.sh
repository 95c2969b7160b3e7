name=$(printf 'x%.0s' {1..40})
sbatch -Q -H -J "$name" --wrap true
sbatch -Q -H -J '' --wrap true
sbatch -Q -H -J 'a/b' -o '%x.txt' --wrap true
squeue -S i
squeue -S i -O jobid,name,stdout:40
