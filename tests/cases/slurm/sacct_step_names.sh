printf '#!/bin/bash\ntrue\n' > tool.sh; chmod +x tool.sh
sbatch -Q --wait --wrap 'srun ./tool.sh; srun /usr/bin/env true; srun --job-name=a_long_step_name true; srun bash tool.sh'
sleep 7
sacct -o jobid,jobname,partition,account,user,state
