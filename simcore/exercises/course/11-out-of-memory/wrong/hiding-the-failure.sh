# must miss: snug
sbatch --mem={{ peak_mb // 2 }} --time={{ minutes }} --wrap './assemble; exit 0'
