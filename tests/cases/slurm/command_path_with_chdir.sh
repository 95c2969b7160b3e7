mkdir -p a/b; printf '#!/bin/bash\ntrue\n' > a/job.sh; cp a/job.sh a/b/both.sh; cp a/job.sh a/both.sh; cd a
sbatch -Q -H -D b job.sh
sbatch -Q -H -D $HOME/a/b job.sh
sbatch -Q -H -D b both.sh
sbatch -Q -H -D $HOME ./job.sh
sbatch -Q -H ./job.sh
sbatch -Q -H -D b b/both.sh
squeue -h -S i -o %o
