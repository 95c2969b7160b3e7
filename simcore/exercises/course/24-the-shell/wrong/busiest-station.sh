# must miss: worst
answer worst $(cut -d , -f 1 survey/*.csv | sort | uniq -c | sort -n | awk 'END {print $2}')
