sbatch -Q -w node05 --wrap 'sleep 100'
sleep 4
sinfo -h -p batch -t '~idle' -o %N
sinfo -h -p batch -t 'idle+~drain' -o %N
scontrol show hostlistsorted r10n1,r2n1,r1n2,r1n1
