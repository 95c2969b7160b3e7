sbatch -Q -J align -n 2 --mem=1G -t 45 --wrap 'sleep 100'
sbatch -Q -J train -p gpu --gres=gpu:1 -c 4 --wrap 'sleep 100'
sbatch -Q -J later -d afterok:1 --wrap true
sleep 4
squeue -u $USER -o "%.10i %.12j %.8T %.10l %.6C %.8m %b %R"
squeue --me --format="%.8i %.9P %.20j %.8u %.2t %.6D %.20E"
squeue --me -O JobID:8,Name:10,tres-per-node:16,MinMemory:10,Reason:14,Dependency
squeue -h --me | wc -l
