A=1; export B=2; bash -c 'echo "[$A][$B]"'; env -i C=3 bash -c 'echo "[$B][$C]"'; A=5 eval 'echo $A'; echo $A
printf 'X=1\nY="two words"\n' > .env; set -a; . ./.env; set +a; printenv Y; export $(echo P=1 Q=2); echo $P$Q; declare -x | grep -c ' [PQ]='; unset B; printenv B; echo $?
