printf '>s1 a\nACGT\nGG\n>s2\nTTAA\n' > x.fa; grep -c '^>' x.fa; grep -v '>' x.fa | tr -d '\n' | wc -c
awk '/^>/ {if (n) print n, l; n=substr($1,2); l=0; next} {l+=length($0)} END {print n, l}' x.fa
grep -v '>' x.fa | rev | tr ACGT TGCA; grep -v '>' x.fa | fold -w1 | sort | uniq -c; gzip -c x.fa > x.fa.gz; zcat x.fa.gz | grep -A1 s2
