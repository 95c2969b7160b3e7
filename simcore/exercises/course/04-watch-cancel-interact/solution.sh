sleep 5m
answer error {{ code }}
scancel --name={{ faulty }}
srun --time=20 --pty bash
probe
exit
