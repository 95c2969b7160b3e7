a=$(date -ud '2025-06-01 08:00' +%s); date -ud "@$((a+5400))" '+%H:%M'; date -ud '2025-06-01 next monday' +%F
for d in 0 1 2; do date -ud "2025-12-30 + $d days" '+%a %b %-d %G-W%V'; done; date -ud @3725 +%T
date -d '1970-01-01 01:02:03 UTC' +%s; date -ud '2025-06-01 12:00 CEST' +%R; date -ud '2025-06-01 -1 month -1 day' +%x
printf '2025-01-01\n2025-07-04\n' | date -f - +%A; TZ=America/New_York date -d '2025-07-04T12:00Z' '+%R %Z'
