cat > job.sh <<'E'
step=$(cat ckpt 2>/dev/null || echo 0)
trap 'echo $step > ckpt; echo saved; exit 85' USR1
while (( step < 4 )); do sleep 0.2 & wait $!; step=$((step + 1)); done
echo finished $step
E
bash job.sh & sleep 0.5; kill -USR1 $!; wait $!; echo $?; cat ckpt; bash job.sh
