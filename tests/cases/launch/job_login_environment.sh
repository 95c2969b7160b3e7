echo 'export FROM_PROFILE=1; PATH=$HOME/tools:$PATH; echo noise' > .bash_profile
run() { sbatch -Q -W -o out "$@" --wrap 'echo "$FROM_PROFILE,$A,${PATH%%:*}"'; cat out; }
A=1 run --export=NONE
run --export=A=2
FROM_PROFILE=2 run --export=FROM_PROFILE
A=3 run --get-user-env | cut -d, -f1,2
A=4 run | cut -d, -f1,2
