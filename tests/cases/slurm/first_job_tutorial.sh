printf '#!/bin/bash\n#SBATCH --job-name=hello\n#SBATCH --output=out/%%x-%%j.out\n#SBATCH --time=00:05:00\n#SBATCH --ntasks=1\n#SBATCH --cpus-per-task=2\n#SBATCH --mem=1G\necho "on $(hostname) with $SLURM_CPUS_PER_TASK"\nsrun printenv SLURM_CPUS_PER_TASK\n' > j.sh
sbatch -W j.sh; cat out/*; sleep 7; sacct -j 1 -o jobid,jobname,alloccpus,reqmem,state,exitcode
