IFS=: read h m s <<< 01:08:09; t=$((10#$h*3600 + 10#$m*60 + 10#$s)); echo $t; printf '%02d:%02d\n' $((t/60)) $((t%60)); echo "scale=2; $t/3600" | bc; date -ud @$t +%T
