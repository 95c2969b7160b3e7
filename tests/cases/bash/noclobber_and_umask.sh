set -C; echo a > f; { echo b > f; } 2>&1 | sed 's/^.*line [0-9]*: //'; echo c >| f; cat f
umask 077; touch p; stat -c %a p; umask; umask -S; umask g+r; umask
