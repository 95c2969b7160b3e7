/usr/bin/cat nofile; /usr/bin/ls -y; /usr/bin/grep a nofile; /usr/bin/echo -n a; /usr/bin/test 1 -eq 1; echo $?
