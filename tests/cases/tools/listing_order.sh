touch -d '2024-01-05 10:00' old.txt; touch -d '2024-06-01 12:30' new.txt; seq 100 > big.txt; touch -d 2024-03-01 big.txt; touch .hidden
ls -t; ls -tr | tail -1; ls -S | head -1; ls -A; ls -m; ls -C
ls -lgo --time-style=long-iso *.txt; ls -lhgo big.txt; ls nope old.txt; echo $?
find . -name '*.txt' -newer big.txt
