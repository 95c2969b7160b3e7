timeout 0.2 sleep 5; echo "status $?"
timeout 5 bash -c 'exit 3'; echo "status $?"
timeout -s INT 0.1 bash -c 'sleep 2; echo late'; echo "status $?"
timeout 1 nosuch; echo $?; sleep 1x; nohup echo kept; nice -n 5 echo low
