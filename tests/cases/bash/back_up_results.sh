mkdir -p r/{1,2}; echo x > r/1/o; cp -r r r.old; echo y >> r/1/o; diff -r r r.old; tar czf r.tgz r; rm -r r; tar xzf r.tgz; cat r/1/o; mv r.old r; find r -type f | sort; ln -s r/1 last; ls last/
