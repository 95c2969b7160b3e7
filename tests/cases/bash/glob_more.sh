touch a1 a2 b1 .h 'c d' A3; mkdir -p x/y; touch x/y/z.c x/w.c; echo * ; echo [ab]? [!a]* [[:upper:]]* .[a-z]* */ no*; shopt -s extglob globstar dotglob
echo !(a*|x) **/*.c +([ab])1; shopt -u dotglob; shopt -s nocaseglob; echo a?; set -f; echo *; set +f; shopt -s failglob; (echo no*) 2>&1 | sed 's/^.*line [0-9]*: //'; echo {a,b}{1..2} {05..11..3} {c..a} x{,.bak} {a} "{a,b}" ~root
