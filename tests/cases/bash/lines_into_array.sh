seq 5 | sed 's/^/s/' > list; mapfile -t a < list; echo ${#a[@]} ${a[-1]} "${a[@]:1:2}"; sed -n 3p list; awk 'NR==4' list; head -2 list | tail -1; (IFS=,; echo "${a[*]}"); wc -l list
