printf '#!/bin/bash\necho script\n' > job.sh
sbatch --wrap 'echo wrapped' job.sh; echo "status $?"
sbatch --wrap echo hello; echo "status $?"
sbatch --wrap ''; echo "status $?"
sbatch; echo "status $?"
sbatch .; echo "status $?"
sbatch --version
