RANDOM=42; for i in 1 2 3; do echo $((RANDOM % 100)); done
TZ=UTC printf '%(%F %H:%M)T\n' 86400
