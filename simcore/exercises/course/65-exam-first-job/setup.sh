mkdir logs "$SCRATCH/samples"
truncate -s 20M "$SCRATCH"/samples/sample{1,2,3}.dat
