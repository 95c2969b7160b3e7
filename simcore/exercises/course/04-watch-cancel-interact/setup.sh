for dataset in {{ join(datasets, ' ') }}; do
    sbatch --job-name=$dataset --output=$dataset.log --time=2:00:00 --wrap "./process $dataset"
done
