f() { return 300; }; f; echo $?
(exit -1); echo $?
bash -c 'exit abc' 2>&1; bash -c ': ${x:?is needed}'; echo $?
false | true; echo "${PIPESTATUS[*]}"; ! false; echo $?
mkdir d; bash -c ./d; echo $?
