mkdir -p p/{src,data/{raw,clean},logs}; touch p/src/{a,b}.py p/data/raw/x.csv p/logs/.keep
find p -type f -name '*.py' -o -name '*.csv' | sort; find p -maxdepth 1 -mindepth 1 -type d | sort | xargs -n1 basename; find p -type f | wc -l
ls p/*; ls -a p/logs; du -a p | wc -l; cp -r p q; rm q/src/a.py; diff -rq p q; rmdir p/logs; rmdir p/data/clean && echo gone; tar cf - p/src | tar tf - | sort
