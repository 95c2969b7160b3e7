sbatch -Q -n 5 -J one --wrap 'sleep 100'
sbatch -Q -p gpu -G 2 -J two --mem=10G --wrap 'sleep 100'
sbatch -Q -d afterany:1 -J three --wrap true
sleep 4
squeue -u $USER -O 'JobID:8,Name:8,State:10,NumNodes:6,tres-per-job:14,MinMemory:11,Dependency:26,ReasonList'
squeue -h -t R -o %i | wc -l
squeue --me --only-job-state -h -S i -o '%i %T'
squeue -j 1 -o '%A %B %c %e %f %g %G %H %I %J %n %O %U %w %x %X %z %Z'
