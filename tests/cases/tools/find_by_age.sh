touch -d '10 days ago' old.log; touch -d '2 hours ago' recent.log; touch new.log; mkdir -p a/b/c; head -c 3000 /dev/zero > a/big; chmod +x new.log
find . -name '*.log' -mtime +7; find . -name '*.log' -mmin -60; find . -type f -newer old.log -not -name 'n*' | sort
find . -size +2k -type f; find . -type f -perm -u+x; find . -type d -empty; find a -type d -printf '%d %p\n' | sort -rn
find . -name '*.log' -exec sh -c 'mv "$1" "${1%.log}.txt"' _ {} \; ; ls; find . -name '*.txt' | xargs wc -l | sort | tail -1
