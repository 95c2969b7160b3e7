mkdir -p run/out; seq 5 > run/out/a; chmod 600 run/out/a; ln -s out/a run/last; touch -h -d '2024-02-03 04:05' run/last run/out/a run/out run
tar --sort=name --owner=0 --group=0 --numeric-owner -cvf run.tar run; tar -tvf run.tar
rm -r run; tar -xf run.tar run/out/a; stat -c '%a %y' run/out/a; tar -xkf run.tar run/out/a; echo $?
