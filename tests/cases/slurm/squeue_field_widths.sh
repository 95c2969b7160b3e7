sbatch -Q -H -J abcdefghij -t 2-03:04:00 --wrap true
squeue -o '%.1i|%3P|%.3j|%0j|%.0u|%5l|%.20T|'
squeue -O 'jobid:1,name:.3,timelimit:0,state:.,partition'
squeue -o 'job %i (%j)'
squeue -h -o '%i' -u student,alice
