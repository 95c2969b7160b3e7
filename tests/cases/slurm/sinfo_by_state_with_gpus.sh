sbatch -Q -p gpu --gres=gpu:2 --wrap 'sleep 100'
sbatch -Q -p debug -n 8 --wrap 'sleep 100'
sleep 5
sinfo -o '%P %a %D %t %G %N'
sinfo -o '%T %D %N'
sinfo -t idle
sinfo -p gpu -O partition:10,statecompact:7,gresused:22,cpusstate
