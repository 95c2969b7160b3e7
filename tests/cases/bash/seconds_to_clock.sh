clock() { local t=$1; printf '%d-%02d:%02d:%02d\n' $((t/86400)) $((t%86400/3600)) $((t%3600/60)) $((t%60)); }
for s in 59 3600 90061; do clock $s; done
IFS=: read -r h m s <<< "08:09:10"
echo $((10#$h * 3600 + 10#$m * 60 + 10#$s))
