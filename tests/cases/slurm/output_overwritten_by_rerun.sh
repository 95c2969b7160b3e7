sbatch -Q --wait -o result.txt -e result.txt --wrap 'echo a long first line'
sbatch -Q --wait -o result.txt --wrap 'echo short; echo direct > result.txt; echo last'
cat result.txt
sbatch -Q --wait -o '%j' --wrap 'rm $SLURM_JOB_ID; echo lost'
sbatch -Q --wait -o 'a\%j.txt' --wrap true
ls
