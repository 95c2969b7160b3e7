seq 1 25 > ids.txt
split -l 10 -d ids.txt chunk_
wc -l chunk_*
split -n l/3 --additional-suffix=.txt ids.txt part
head -n 2 part*
cat chunk_* | cmp - ids.txt && echo same
