cat > table <<'EOF'
0 1 * * * /bin/echo a
0 1 * * * ./x.sh
0 1 * * * bin/y.sh arg
0 1 * * * cd /tmp; ls
0 1 * * * true
0 1 * * * true
0 1 * * * true
#SCRON -d afterok:1
0 1 * * * true
EOF
scrontab table; echo "status $?"
sleep 4
squeue -S i -o '%i %j %T %r %E'
scontrol release 1; echo "status $?"
scontrol suspend 1; echo "status $?"
scontrol requeuehold 1; echo "status $?"
scrontab < table; echo "status $?"
scrontab; echo "status $?"
