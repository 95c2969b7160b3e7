printf '# c\nsteps = 10\ndt=0.1\n\nname = x\n' > c
sed -i.bak -e 's/^steps *=.*/steps = 99/' -e '/^#/d' -e '/^$/d' c; cat c; ls; diff c.bak c; sed -n 's/^dt=//p' c; sed '$a end' c | tail -2
