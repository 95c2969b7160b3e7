# must miss: cores
# must miss: memory
# must miss: hostname
hostname
# A site's compute nodes may be just like its login node.
answer cores $(($(nproc) + {{ int(cores == 16) }}))
answer memory $(free -g | awk '/Mem/ { print $2 + {{ 10 * int(near(memory_gb, 64, 4)) }} }')
answer idle {{ idle }}
