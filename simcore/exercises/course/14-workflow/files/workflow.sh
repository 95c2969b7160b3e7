#!/bin/bash
prepare=$(sbatch --parsable -J prepare stage.slurm ./prepare)

branch1=$(sbatch --parsable -J branch1 --dependency=afterok:$prepare stage.slurm ./simulate 1)

merge=$(sbatch --parsable -J merge --dependency=afterok:$branch1 stage.slurm ./merge)

sbatch -J cleanup --dependency=afterany:$merge stage.slurm ./cleanup
