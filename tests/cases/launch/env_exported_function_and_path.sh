greet() { echo "hello from $1"; }
export -f greet
mkdir bin; printf '#!/bin/bash\necho tool ran\n' > bin/tool; chmod +x bin/tool
export PATH=$HOME/bin:$PATH
alias ll='ls -l'
umask 077
sbatch -W <<'EOF'
#!/bin/bash
greet script
srun bash -c 'greet task'
srun tool
ll
umask
EOF
cat slurm-1.out
stat -c %a slurm-1.out
