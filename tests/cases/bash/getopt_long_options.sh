parsed=$(getopt -o vn:o:: --long verbose,nodes:,out:: -n job -- -v --nod=4 "it's" -n 2 --out -ox rest); echo "$parsed"
eval set -- "$parsed"; echo $#
getopt ab: -a x -b 'y z'; getopt -o a -n job -- -z; echo $?; getopt --test; echo $?
