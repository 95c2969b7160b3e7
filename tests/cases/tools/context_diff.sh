seq 12 > a; seq 12 | sed '2d;7s/$/x/;11a new' > b
diff -c a b | tail -n +3; diff -U1 --label old --label new a b; diff --brief a b; diff -r . . && echo same
