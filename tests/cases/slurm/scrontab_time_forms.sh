for t in '@yearly' '@midnight' '0 0 * * 7' '0 8-18/2 * * mon-fri' '5,35 * * jan *' '0 0 31 2 *' '@reboot' '* * * *'; do
    echo "$t true" | timeout 10 scrontab -; echo "[$t] $?"
    scontrol show job $(squeue -h -o %i | tail -n 1) | grep -o 'CrontabSpec.*' | tail -n 1
done
