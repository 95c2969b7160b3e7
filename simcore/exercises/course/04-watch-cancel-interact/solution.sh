sleep 5m
answer error {{ code }}
scancel --name={{ faulty }}
srun --time={{ borrowed }} --pty bash
probe
exit
