rs() { rsync "$@" 2>&1 | grep -Ev '^(sent|total size) ' | sed "s|$PWD|.|; s/ at [a-z_]*\.c([0-9]*).*//"; }
mkdir s old; seq 5 > s/a; echo b > s/b; ln -s /etc s/out; ln -s a s/in; touch -h -d '2024-03-04 09:00' s/* s; cp -p s/b old; rs -av --safe-links --compare-dest=../old s/ d
echo X > part; rs -v --append s/a part; cat part; echo '- b' > rules; rs -av -f '. rules' --no-i-r s/ e; rs -a --ignore-missing-args s/nope s/a g/; ls g
touch -d '2024-03-04 09:00:01' e/a; rs -ai --modify-window=1 s/a e/; rs -a --info=del --delete old/ e/; printf 'a\0b\0' | rs -av -0 --files-from=- s h
