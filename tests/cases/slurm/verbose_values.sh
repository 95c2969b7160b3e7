sbatch -v -H -t 1-2 --time-min=5 --mem=1024 -N 2 -c 1 --begin=2035-01-01 --mail-type=all --exclusive --nice --signal=B:10@30 -J x -p debug --gres=gpu:0 --wrap true 2>&1 | sed -n '/^sbatch: defined/,/end of defined/p'
for c in squeue sinfo sprio; do echo "[$c]"; $c -M batchlab -h | head -n 1; done
