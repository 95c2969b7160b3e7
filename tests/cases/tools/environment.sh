export OMP_NUM_THREADS=3; nproc; printenv OMP_NUM_THREADS; printenv NOPE || echo unset
env A=1 B=2 bash -c 'echo $A$B'; env -i X=y env; env -u OMP_NUM_THREADS env | grep -c OMP
which nosuchprogram; echo $?; env nosuch; echo $?; yes ok | head -2; echo "a b c" | fold -w2
