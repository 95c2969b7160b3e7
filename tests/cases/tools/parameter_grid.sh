for lr in $(seq 0.1 0.1 0.3); do for n in $(seq -f 'n%03g' 8 8 16); do echo "$lr $n"; done; done > grid
sed -n '4p' grid; awk 'NR==5 {print $2}' grid; tail -n +5 grid; head -n -4 grid
xargs -L1 echo run --lr < grid | tac | head -2
cut -d' ' -f1 grid | uniq | xargs -I{} echo "dir_{}/out"
seq -s, 0 5 20; seq 5 1; seq -w 98 100
