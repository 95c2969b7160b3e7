sbatch -Q -W -a 1-2 -o 'logs/%x/%A/%a.out' -e 'errors/%j.err' -J deep --wrap 'echo hi; echo ho >&2'
srun -o 'steps/%j.%s/out' echo there
find . -type f | sort
ls -ld logs | cut -c1-10
