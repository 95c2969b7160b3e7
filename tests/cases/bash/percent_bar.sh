for p in 0 35 100; do n=$((p / 10)); bar=$(printf "%${n}s" | tr ' ' '#'); printf '[%-10s] %3d%%\n' "$bar" "$p"; done
echo "$((7 * 100 / 9)).$(( (7 * 10000 / 9) % 100 ))"; printf '%.2f\n' "$((10**3 * 2 / 3))e-3"; printf '%03d\n' $((10#009 + 1)); printf '%d\n' 09 2>/dev/null; echo $?
