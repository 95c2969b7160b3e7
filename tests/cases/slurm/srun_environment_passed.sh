export MODE=fast
LOCAL=1 srun bash -c 'echo "$MODE $LOCAL $PWD"'
sleep 2
mkdir sub; cd sub; srun pwd
sleep 2
greet() { echo hello; }
srun greet 2>&1 | sort
