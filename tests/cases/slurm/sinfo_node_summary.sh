sbatch -n 6 --wrap 'sleep 60'; sleep 5
sinfo -N -p batch -o '%N %t %C %e' | cut -d' ' -f1-3
sinfo -s
sinfo -o '%20P %5a %10l %6D %f'
sinfo -t idle -h -o %N
scancel 1
