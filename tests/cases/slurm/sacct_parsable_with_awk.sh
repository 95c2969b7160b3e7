sbatch -Q --wait -n 3 -t 12 --wrap true
sleep 7
sacct -j 1 -X --parsable --format=jobid,ncpus,timelimitraw,nodelist | awk -F '|' 'NR > 1 { print NF, $2 * $3 }'
sacct -j 1 -P --delimiter=$'\t' -o jobid,reqmem
sacct -j 1 -n -o alloctres%-50
