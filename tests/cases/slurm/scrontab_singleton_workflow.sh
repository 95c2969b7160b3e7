cat > table <<'EOF'
#SCRON --dependency=singleton
#SCRON --job-name=manager
#SCRON --time=1:00:00
#SCRON --chdir=/tmp
#SCRON -o manager-%j.out
0 0 29 2 * ./start.sh
EOF
scrontab table; echo "status $?"
sleep 4
squeue -o '%i %j %T %r %Z'
scancel --cron -n manager; echo "status $?"
sleep 2
squeue -h
scrontab -l
