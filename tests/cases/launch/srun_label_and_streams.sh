srun -l -n 2 bash -c 'echo out; echo err >&2' 2> err.txt | sort
sort err.txt
sleep 2
srun -n 2 -o all.txt hostname; cat all.txt
srun -o all.txt --open-mode=append echo more; cat all.txt
sleep 2
srun -N 2 -o 'node-%N.txt' hostname; grep . node-*
