printf 'energy 1.50\nsteps 100\nseed 7\nstatus ok\n' > a.txt
printf 'energy 1.51\nsteps 100\nstatus ok\nextra yes\n' > b.txt
diff a.txt b.txt; diff -u a.txt b.txt | tail -n +3; diff -y -W 40 a.txt b.txt
cmp a.txt b.txt; diff -q a.txt a.txt && echo identical
comm -3 <(sort a.txt) <(sort b.txt)
