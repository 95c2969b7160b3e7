touch a.fastq.gz "b c.fastq.gz" notes.txt
for f in *.fastq.gz; do mv -- "$f" "${f%%.*}_R1.${f#*.}"; done
printf '%s\n' *
shopt -s extglob
printf '%s\n' !(*.gz) @(a|z)*
v=000120; echo "${v##+(0)}"
