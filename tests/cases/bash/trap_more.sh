trap 'echo exit $?' EXIT; trap 'echo int' INT; trap -p; kill -INT $$; trap - INT; (trap 'echo sub' EXIT; exit 2); echo $?
f() { trap 'echo ret' RETURN; return 3; }; f; trap - RETURN; trap '' TERM; kill $$; echo alive; kill -l 15 USR1
sleep 5 & kill -9 $!; wait $! 2>/dev/null; echo $?; sleep 0.2 & sleep 0.1 & wait -n; jobs -r | wc -l; wait; wait 99999 2>/dev/null; echo $?; exit 4
