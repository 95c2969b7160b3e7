mkdir data; touch data/a b
cp data backup; cp -r data backup; cp -r data backup; find backup | sort
cp b; cp b b; cp a b c; mv data data/sub; mv b nowhere/; mv -v b data/
rm data; rm -rv backup | sort; mkdir data; mkdir x/y; cat data; ln -s data/b; ls -F
