echo 'echo hello' > run.sh; stat -c '%A %a %n' run.sh
chmod u+x,go-r run.sh; stat -c '%A %s %F' run.sh; ./run.sh
mkdir -p shared/in; touch shared/in/f; chmod -R g+w shared; stat -c '%a %n' shared shared/in/f
chmod 000 shared/in; ls shared/in; cp run.sh shared/in/; rm -r shared; chmod 755 shared/in
chmod +q run.sh; chmod 644 nothing
