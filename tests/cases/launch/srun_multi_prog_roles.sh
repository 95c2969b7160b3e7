cat > roles.conf <<'EOF'
# rank program
0 echo manager
1,3 echo worker %t of kind %o
2 hostname
EOF
srun -n 4 -l --multi-prog roles.conf | sort
srun -n 2 --multi-prog nofile; echo "status $?"
