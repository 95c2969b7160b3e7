try() { printf '%s\n' "$1" > t.sh; bash t.sh; echo "status $?"; }
try 'if [ 1 = 1 ] then echo a; fi'
try 'for i in 1 2; echo $i; done'
try 'echo "unclosed'
try 'echo first
if true; then'
try 'echo a(b)'
try 'x=$(echo'
try 'f() { echo a }'
