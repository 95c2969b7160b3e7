for f in a.fastq.gz dir/b.tar.gz c; do b=${f##*/}; echo "${b%%.*} ${b#*.} ${f%.gz} $(basename "$f" .gz) $(dirname "$f")"; done
