seq -f 'line %g' 12 | sed '3s/$/ warning/; 9s/$/ Error/' > job.err
grep -n -i -e error -e warning job.err; grep -B1 -A1 -E 'Error|warning' job.err
grep -vc line job.err; echo $?; grep -m2 -n 'line 1' job.err; grep -q Fatal job.err || echo clean
grep Error missing job.err; echo $?; grep '[' job.err
