for v in 12 -3 1.5 abc ''; do if [[ $v =~ ^-?[0-9]+$ ]]; then echo "$v int"; elif [[ -z $v ]]; then echo empty; else case $v in *.*) echo "$v float";; *) echo "$v text";; esac; fi; done
