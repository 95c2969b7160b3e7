cd "$SCRATCH" && mkdir incoming samples
truncate -s 200M samples/sample{1,2,3}.dat
tar -czf incoming/samples.tar.gz samples
rm -r samples
