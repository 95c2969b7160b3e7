printf '[job]\nname = a\ncpus = 4\n\n[env]\nname = b\n# note\n' > conf
sed -n '/^\[job\]/,/^$/{/=/s/ *= */=/p}' conf; sed '/^#/d;/^$/d' conf | sed '$!N;s/\n/ | /'
sed -n '1!G;h;$p' conf | head -3; sed 's/\b\(.\)/\u\1/g;3q' conf; sed = conf | sed -n 'N;s/\n/: /;/name/p'
sed -i -e '1i# made by a script' -e '$a end' conf; sed -n '1p;$p;$=' conf; echo /a/b | sed 's|/|_|2'; sed 's/a/b/x' conf; sed -n '/x' conf
