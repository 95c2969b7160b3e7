start="2025-03-28 22:30:00"
date -d "$start UTC + 36 hours" '+%A %d %B %Y, %H:%M'
end=$(date -d "2025-04-01T06:15:30" +%s); begin=$(date -d "$start" +%s)
date -u -d @$((end-begin)) +%j-%T
date -d "2025-01-31 +1 month" +%F; date -d "2024-03-01 -1 day" +%D
date -d "$start" --iso-8601=seconds; date -d 'not a date'; echo $?
