cat > table <<'EOF'
# Rotate logs on the first of each month.
#SCRON -J rotate
#SCRON -t 0:10:00
#SCRON -p debug
30 1 1 * * $HOME/bin/rotate --all

# 0 0 * * * switched off
EOF
scrontab table; echo "status $?"
scrontab -l | diff - table && echo same
sleep 3
squeue --me
scontrol show job 1 | grep -E 'JobState|Requeue|Partition|Cron'
scrontab table
sleep 3
squeue -h -o %i
