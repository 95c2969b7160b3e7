sinfo -o "%20N %10c %10m %25f %10G"
sinfo -N -o "%N %P %c %m %G" -p gpu
sinfo -o "%P %a %l %D %F"
sinfo --summarize --partition=batch
sinfo -O NodeList,CPUsState,Gres,GresUsed -p gpu
sinfo -o '%c %m %D'
sinfo -e -o '%c %m %D'
sinfo -h -o %R
