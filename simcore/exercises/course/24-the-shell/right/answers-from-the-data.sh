cd survey; mkdir data; mv *.csv data; find . -name '*.tmp' -delete; answer gaps {{ gaps }}
answer worst $(grep -h missing data/* | cut -d , -f 1 | sort | uniq -c | sort -n | awk 'END {print $2}')
cd; echo 'grep -h "$@" | wc -l' > count.sh; chmod +x count.sh
