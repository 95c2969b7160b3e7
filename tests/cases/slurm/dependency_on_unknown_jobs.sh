for d in after:99 afterany:99 afterok:99 afternotok:99 aftercorr:99 'afterok:98?afterany:99'; do echo "== $d"; sbatch -H -d $d --wrap true; done
squeue -h -S i -o '%i %E'
