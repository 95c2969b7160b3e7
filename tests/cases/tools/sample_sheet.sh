printf 'sample\treads\tgroup\nS1\t1200\tctl\nS2\t800\ttrt\nS3\t1500\ttrt\n' > sheet.tsv
id=2; line=$(sed -n "$((id+1))p" sheet.tsv); echo "$line" | cut -f1; awk -F'\t' -v g=trt '$3==g {print $1}' sheet.tsv | xargs
head -1 sheet.tsv | tr '\t' '\n' | cat -n; tail -n +2 sheet.tsv | sort -k2,2nr | head -1 | cut -f1,2; column -t sheet.tsv
echo "$(( $(wc -l < sheet.tsv) - 1 )) samples"; cut -f3 sheet.tsv | sed 1d | sort -u | paste -sd'|'
