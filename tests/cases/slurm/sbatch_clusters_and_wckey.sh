sbatch -M batchlab -H --wrap true
sbatch --clusters=batchlab --parsable -H --wckey=lab --wrap true
squeue -M batchlab -S i -o '%i %w'
sinfo -M batchlab -s -p gpu
scancel -M batchlab 1 2; echo "status $?"
