sinfo -p debug,nowhere
sinfo -h -o '%P' | tr -d '*'
sinfo -o '%R %l %c %m %G' --sort=-m
sinfo -N -o '%N %f' -p batch | uniq -f 1
sinfo --states=IDLE --summarize
