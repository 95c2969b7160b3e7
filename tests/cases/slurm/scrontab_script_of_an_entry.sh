printf '%s\n' '#SCRON --job-name=report --time=15 --cpus-per-task=2 --mem=1G' '0 7 1 1,7 * ./report.sh > report.txt 2>&1' > t
scrontab t; echo "status $?"
sleep 3
squeue -o '%j %l %C %m %T %r'
squeue --start -h -o %S
scontrol write batch_script 1 -
scrontab -l -u student
