MY_A=1 MY_B=2; compgen -v MY_; compgen -W "start stop status" -- st; touch f1 f2; compgen -G 'f*' > /dev/null && echo some; g() { :; }; compgen -A function
