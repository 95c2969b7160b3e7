mkdir work
srun -D work pwd
cd work
srun pwd
srun --chdir=/tmp pwd
X=1 srun printenv X
srun --export=ALL,Y=2 printenv Y
