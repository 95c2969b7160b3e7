for size in 1 2 4; do
sbatch -W <<EOF
#!/bin/bash
#SBATCH -J size$size -n $size -o %x.out
echo "$size -> \$SLURM_NTASKS \$SLURM_JOB_NAME"
srun hostname | wc -l
EOF
done
cat size*.out
