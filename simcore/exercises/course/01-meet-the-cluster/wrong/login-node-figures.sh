# must miss: cores
# must miss: memory
# must miss: hostname
hostname
answer cores $(nproc)
answer memory $(free -g | awk '/Mem/ { print $2 }')
answer idle {{ idle }}
