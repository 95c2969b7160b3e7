printf '#!/bin/bash\n#SBATCH -o %%x.o%%j\n#SBATCH -e %%x.e%%j\necho out\n' > model.slurm
sbatch --wait model.slurm
sbatch --wait -J other -o override.txt model.slurm
wc -c *.[oe]? override.txt
