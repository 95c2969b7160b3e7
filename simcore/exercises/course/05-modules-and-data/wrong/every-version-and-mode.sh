# must miss: self_contained
tar -xzf $SCRATCH/incoming/samples.tar.gz -C $SCRATCH
sbatch --wait -t 5:00:00 --wrap 'cd $SCRATCH; for v in 1.4 2.1; do ml analyse/$v; for m in adaptive bayesian coarse exact robust spectral weighted; do ANALYSE_MODE=$m analyse samples $v$m.csv; done; done; tar -cf ~/all.tar *.csv'
