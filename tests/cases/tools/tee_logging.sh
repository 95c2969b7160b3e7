{ echo out; echo err >&2; } 2>&1 | tee all.log | grep -c .; echo more | tee -a all.log > /dev/null; tac all.log; nl all.log | tail -1
seq 10 | tee >(tail -1 > last) | head -20 | sed -n '2~4p'; sleep 0.1; cat last; head -c 3 all.log; echo; seq 6 | paste - - - | cut -f2-
