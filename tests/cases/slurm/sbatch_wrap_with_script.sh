echo -e '#!/bin/bash\necho hi' > j.sh
sbatch --wrap 'echo x' j.sh; echo $?
sbatch j.sh --time=5 -W; echo $?
sbatch missing.sh; echo $?
sbatch .; echo $?
sleep 4; cat slurm-*.out
