printf '%s\n' b a c a b a d | sort | uniq -c | sort -k1,1nr -k2 | head -3 | awk '{print $2":"$1}' | xargs
