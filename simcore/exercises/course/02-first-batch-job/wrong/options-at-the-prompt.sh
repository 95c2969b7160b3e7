# must miss: named
printf '#!/bin/bash\nhostname\npwd\n' > job.sh
sbatch -J {{ job_name }} -o {{ output_name }} job.sh
