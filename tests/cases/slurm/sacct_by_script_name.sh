mkdir work
printf '#!/bin/bash\ntrue\n' > work/analysis.sbatch
sbatch -Q --wait work/analysis.sbatch
echo '#!/bin/bash' | sbatch -Q --wait
sleep 7
sacct -X -o jobid,jobname%20,workdir%20,submitline%40
sacct --name analysis.sbatch -n -o jobid
sacct --name=batch -n -o jobid
