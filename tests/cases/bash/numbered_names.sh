for i in {08..11}; do touch "out_$i.log"; done; last=$(ls out_* | tail -1); n=${last//[^0-9]/}; echo $((10#$n + 1))
for f in out_{08,12}.log; do [[ -e $f ]] && echo "$f yes" || echo "$f no"; done; set -- out_1*; echo $#; echo out_0[!8].log {A..C}{1,2}
