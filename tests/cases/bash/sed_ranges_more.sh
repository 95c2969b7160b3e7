seq 10 > n
sed -n '2~3p' n | paste -sd,
sed '/3/,/6/d' n | paste -sd,
sed -n '/8/,$p;1{p;q}' n
sed '$!N;s/\n/-/' n
sed -n '/4/,+2p' n; sed '0,/5/s//five/' n | sed -n 5p
sed '2i\
before' n | head -3; sed '3c changed' n | head -4; sed 'y/123/abc/;4q' n
echo 'hello world' | sed 's/\b\(.\)/\u\1/g; s/.*/\U&/'; echo abc | sed 's/b/\n/'; echo aaa | sed 's/a/X/2'
sed -n '$=' n; sed 's/x/y' n; echo $?; sed p nofile; echo $?
