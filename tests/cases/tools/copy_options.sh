mkdir -p src/sub dst; echo 1 > src/a; echo 2 > src/.h; touch -d 2020-01-01 src/a; chmod 640 src/a
cp -a src/. dst; ls -A dst; stat -c '%a %Y' dst/a; echo newer > dst/a; cp -uv src/a dst/; cat dst/a
cp --backup=numbered src/a dst/a; cp -b -S .old src/a dst/a; ls dst; cp -r src/ fresh; mv fresh dst; mv -T src other; ls . dst/fresh
