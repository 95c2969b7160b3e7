cat > text <<E
The queue is long. The job is short,
and the queue, THE QUEUE, is slow!
E
tr -cs 'A-Za-z' '\n' < text | tr '[:upper:]' '[:lower:]' | sort | uniq -c | sort -k1,1nr -k2 | head -5
wc text; wc -w < text; rev text | cut -c1-5
