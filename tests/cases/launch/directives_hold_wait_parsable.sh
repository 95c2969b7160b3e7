printf '#!/bin/bash\n#SBATCH --parsable\n#SBATCH --wait\n#SBATCH --chdir=/tmp -o /home/student/out\npwd; exit 4\n' > job.sh
sbatch job.sh; echo "status $?"
cat out
printf '#!/bin/bash\n#SBATCH --test-only\n#SBATCH --export=A=1,B\n' > test.sh
sbatch test.sh
printf '#!/bin/bash\n#SBATCH -p\n' > bad.sh
sbatch bad.sh; echo "status $?"
printf '#!/bin/bash\n#SBATCH -p debug, gpu\n' > bad.sh
sbatch bad.sh; echo "status $?"
printf '#!/bin/bash\n#SBATCH --mem=4 G\n' > bad.sh
sbatch bad.sh; echo "status $?"
printf '#!/bin/bash\n#SBATCH -nodes=2\n' > bad.sh
sbatch bad.sh; echo "status $?"
printf '#!/bin/bash\n#SBATCH -mem=2G\n' > bad.sh
sbatch bad.sh; echo "status $?"
printf '#!/bin/bash\n#SBATCH -n=2\n' > bad.sh
sbatch bad.sh; echo "status $?"
printf '#!/bin/bash\n#SBATCH -partition=debug\n' > bad.sh
sbatch bad.sh; echo "status $?"
