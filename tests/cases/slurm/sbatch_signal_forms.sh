for signal in USR1 B:TERM@120 10@30 R:USR2@5 SIGUSR1@60 USR1@ B:@60 USR1@1m; do
    sbatch -Q -H --signal=$signal --wrap true
    echo "$signal: status $?"
done
