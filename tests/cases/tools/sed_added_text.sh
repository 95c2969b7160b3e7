printf '#!/bin/bash\n./run a\n' > job.sh
sed '1a #SBATCH -n 4\n#SBATCH -t 10' job.sh; sed -e '/run/i\' -e 'echo\tstart\necho on' -e 's/a$/\n/' job.sh
dir=/scratch/x; sed "s/a$/$dir/" job.sh; sed 's/\(run/x/' job.sh
