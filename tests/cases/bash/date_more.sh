date -d '2024-03-10 14:05:09' '+%a %b %e %I:%M %p %j %U %u %y %-m %_d %s %Z %z %N'; date -d '2024-01-31 +1 month' +%F; date -d '2024-03-01 yesterday' +%D
date -d @86400; date -Iseconds -d @0; date -R -d @0; date -d '2024-05-05 3 hours ago' +%T; TZ=America/New_York date -d @0 +%F_%T; date -d 'Jan 5 2024 3pm' +%c; date --rfc-3339=date -d 20240229
