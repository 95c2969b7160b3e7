printf '101,alice\n102,bob\n103,carol\n' > jobs.csv
printf '101,COMPLETED,4\n103,TIMEOUT,16\n104,FAILED,1\n' > acct.csv
join -t, jobs.csv acct.csv
join -t, -a1 -e NONE -o 0,1.2,2.2 jobs.csv acct.csv
join -t, -v2 jobs.csv acct.csv
cut -d, -f3 acct.csv | paste -sd+ | bc
