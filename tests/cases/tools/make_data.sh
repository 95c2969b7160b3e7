dd if=/dev/zero of=blank bs=1K count=4 status=none; wc -c blank; head -c 100 /dev/urandom | wc -c
tr -dc a-z < /dev/urandom | head -c 8 | wc -m; yes abc | head -n 1000 > rep; du -b rep
numfmt --to=iec 1536 1048576; numfmt --from=iec 2G; printf 'a  b\n' | tr -s ' ' '\t' | cut -f2; sync
