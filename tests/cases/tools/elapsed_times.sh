printf '%s\n' 00:10:05 1-00:00:30 02:00:00 | awk -F'[-:]' '{s = NF==4 ? $1*86400+$2*3600+$3*60+$4 : $1*3600+$2*60+$3; t+=s} END {print t, t/3600}'
date -u -d @7384 +'%-Hh %Mm'; echo "scale=1; 7384/60" | bc; expr 7384 % 60; echo '2048K 3G 512M' | tr ' ' '\n' | sort -hr | head -1
echo 1234567K | sed 's/K$//' | awk '{printf "%.2f GB\n", $1/1024/1024}'; echo "obase=2; 10" | bc; echo "3.5*1.2" | bc
