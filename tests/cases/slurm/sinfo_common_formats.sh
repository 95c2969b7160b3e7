sbatch -Q -n 6 --wrap 'sleep 100'; sleep 4; sinfo -s; sinfo -o '%P %a %l %D %c %m %G %f'; sinfo -p batch -o '%n %C %t' -S n
