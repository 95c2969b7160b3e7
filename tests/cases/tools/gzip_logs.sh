seq 1000 > big.log
gzip big.log; ls
zcat big.log.gz | tail -n 2
gzip big.log.gz; gunzip -k big.log.gz; ls
gunzip big.log; echo $?
echo plain > fake.gz; gunzip fake.gz; echo $?
