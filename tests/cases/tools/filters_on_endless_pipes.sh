yes | sed 3q; yes abc | sed 's/b/-/' | head -2; yes 'a b' | awk '{print $2}' | head -1
seq 99999999 | awk 'NR==3 {print; exit} END {print "end", NR}'; seq 30000 | awk '$1<0 {exit} END {print NR}'
seq 30000 | sed -n '/^7$/,/^9$/p;$p'; seq 30000 | awk '/^29998$/,/^29999$/'; seq 30000 | sed '/x/q' | tail -1
echo start > log; (sleep 0.1; echo step >> log; sleep 0.1; echo done >> log; sleep 0.1; echo later >> log) &
tail -f log --pid=$! | sed '/done/q'; wait; printf 'no end' | sed s/no/an/; true | sed 's/a/b'
echo 'export A=1' > ~/.bashrc; sed -i s/1/2/ ~/.bashrc; cat ~/.bashrc
